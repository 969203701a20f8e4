"""Functions and objects that a test passes to student code. They stay here, and are called back."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from inspect import isclass
from typing import Any

from autograder.remote.errors import StudentError
from autograder.wire import messages
from autograder.wire.frames import Garbled

_COLLECTION_METHODS = ("__len__", "__getitem__", "__contains__")
_ATTRIBUTE_METHODS = ("__getattr__", "__setattr__")

# Stand-ins run in the judge on arguments that the student chose, so the judge puts its guards around them.
around_stand_ins: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar(
    "around_stand_ins", default=nullcontext
)


class Callbacks:
    """Student code can call a function, or an object's public methods, and can read nothing.

    Only of an instance that a stand-in made can it also read and set the public attributes.

    They expire with the test. Otherwise a reference function that one test passes in could answer the next.
    """

    def __init__(self) -> None:
        self.lasting = False  # what is passed now never expires
        self._making_stand_ins = False
        self._next_number = 0
        self._objects: dict[int, Any] = {}
        self._tokens: dict[int, tuple[str, int, str, tuple[str, ...]]] = {}  # by the object's id
        self._lasting: set[int] = set()
        self._stand_ins: set[int] = set()

    def expire(self) -> None:
        self._objects = {number: self._objects[number] for number in self._lasting}
        self._tokens = {id(value): self._tokens[id(value)] for value in self._objects.values()}

    def numbers(self) -> list[int]:
        return list(self._objects)

    @contextmanager
    def of_stand_ins(self) -> Iterator[None]:
        """What is first passed in here stands in for an answer, or was made by one that does. It lasts."""
        first, self._making_stand_ins = self._next_number, True
        try:
            yield
        finally:
            self._making_stand_ins = False
        self._stand_ins.update(range(first, self._next_number))
        self._lasting.update(range(first, self._next_number))

    def is_stand_in(self, number: int) -> bool:
        return number in self._stand_ins

    def token_of(self, value: Any) -> tuple[Any, ...]:
        if id(value) not in self._tokens:
            name = getattr(value, "__name__", type(value).__name__)
            is_open = self._making_stand_ins and type(value).__module__ != "builtins" and not isclass(value)
            methods = (*_methods(value), *(_ATTRIBUTE_METHODS if is_open else ()))
            self._tokens[id(value)] = messages.JUDGES, self._next_number, name, methods
            self._objects[self._next_number] = value
            self._next_number += 1
        if self.lasting:
            self._lasting.add(self._tokens[id(value)][1])
        return self._tokens[id(value)]

    def object_of(self, number: int) -> Any:
        if number not in self._objects:
            raise Garbled
        return self._objects[number]

    def function(self, number: int, method: str | None) -> Any:
        value = self.object_of(number)
        if (method or "__call__") not in self._tokens[id(value)][3]:
            raise Garbled
        if method in _ATTRIBUTE_METHODS:
            return partial(_attribute, value)
        return getattr(value, method) if method else value


def _attribute(instance: Any, name: str, *new_value: Any) -> Any:
    """Read or set one of the instance's own. Those of its class could lead anywhere in the judge."""
    is_property = isinstance(getattr(type(instance), name, None), property)
    if name.startswith("_") or not (
        is_property or name in vars(instance) or (new_value and not hasattr(instance, name))
    ):
        raise AttributeError(name)
    return setattr(instance, name, *new_value) if new_value else getattr(instance, name)


def as_raised(error: Exception) -> messages.CallbackRaised:
    """A callback's exception, for the student's code: they may have passed it something unfit."""
    simple = (kind for kind in type(error).__mro__ if not issubclass(kind, UnicodeError | ExceptionGroup))
    name = next(kind.__name__ for kind in simple if getattr(builtins, kind.__name__, None) is kind)
    return messages.CallbackRaised(name, str(error))


def ends_the_test(error: Exception) -> bool:
    """A spy's failed assertion, or a slip in the test itself, is not the student's to catch."""
    return isinstance(error, AssertionError | NameError | ImportError) and not isinstance(error, StudentError)


def _methods(value: Any) -> tuple[str, ...]:
    kind = type(value)
    public = [name for name in dir(kind) if not name.startswith("_") and callable(getattr(kind, name))]
    public += [name for name in _COLLECTION_METHODS if hasattr(kind, name)]
    is_builtin = kind.__module__ == "builtins" or isinstance(value, type)
    return (*(["__call__"] if callable(value) else []), *([] if is_builtin else public))

"""Functions and objects that a test passes to student code. They stay here, and are called back."""

import builtins
from typing import Any

from autograder.remote.errors import StudentError
from autograder.remote.proxies import Handle
from autograder.wire import messages
from autograder.wire.frames import Garbled


class Callbacks:
    """Student code can call a function, or an object's public methods, and can read nothing."""

    def __init__(self) -> None:
        self._objects: list[Any] = []
        self._tokens: dict[int, tuple[str, int, str, tuple[str, ...]]] = {}

    def token_of(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, Handle):
            return value._token
        if id(value) not in self._tokens:
            name = getattr(value, "__name__", type(value).__name__)
            self._tokens[id(value)] = messages.JUDGES, len(self._objects), name, _methods(value)
            self._objects.append(value)
        return self._tokens[id(value)]

    def object_of(self, number: int) -> Any:
        if not 0 <= number < len(self._objects):
            raise Garbled
        return self._objects[number]

    def function(self, number: int, method: str | None) -> Any:
        value = self.object_of(number)
        if (method or "__call__") not in self._tokens[id(value)][3]:
            raise Garbled
        return getattr(value, method) if method else value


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
    is_builtin = kind.__module__ == "builtins" or isinstance(value, type)
    return (*(["__call__"] if callable(value) else []), *([] if is_builtin else public))

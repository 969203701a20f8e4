"""What tests hold in place of the student's module and objects."""

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from autograder.remote.callers import is_test_code
from autograder.testing.values import Mismatch
from autograder.wire import classes
from autograder.wire.classes import BINARY, COMPARISONS, UNARY, Remote

_READABLE_SPECIALS = ("__name__", "__qualname__", "__code__", "__sklearn_", "__metadata_request__")
_SYMBOLS = dict(zip((*BINARY, *COMPARISONS), "+ - * @ / // % ** & | ^ < <= > >=".split(), strict=True))  # noqa: SIM905

_refused_operators: set[str] = set()


def allow_operators_in(reference_code: str) -> None:
    """Let an operator mix a handle with data only if the reference defines it too.

    Otherwise `abs(result - expected) < 1e-9` would hand the expected value, and the verdict, to an object
    that the student returned in place of a number.
    """
    defined = set(re.findall(r"\b__(\w+?)__\b", reference_code))
    if defined.intersection(COMPARISONS):
        defined.update(COMPARISONS)  # Python swaps the sides, and `total_ordering` fills in the rest
    _refused_operators.clear()
    _refused_operators.update(
        name for name in (*_SYMBOLS, "contains") if defined.isdisjoint((name, f"r{name}", f"i{name}"))
    )


class Caller(Protocol):
    """Does in the runner what a test does to a handle."""

    @property
    def handles_work(self) -> bool:
        """Whether a test is running and no reply is being read. At other times a handle is opaque."""

    def call(self, function: "Handle", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def get(self, owner: "Handle | None", name: str) -> Any: ...

    def operate(self, name: str, *args: Any, label: str = "") -> Any: ...


class StudentModule:
    """The `student` fixture."""

    def __init__(self, look_up: Callable[[str], Any]) -> None:
        self.__look_up = look_up

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name.startswith("_pytest"):
            raise AttributeError(name)
        return self.__look_up(name)

    def __repr__(self) -> str:
        return "student"


class _HandleType(type):
    def __eq__(cls, other: object) -> bool:
        """For `type(handle) == Pipeline` and `type(handle) == student.Net`."""
        if isinstance(other, Handle):
            return other._is_class_of(cls)
        return cls is other or classes.nearest_class(getattr(cls, "_kind", "")) is other is not None

    __hash__ = type.__hash__


class Handle(Remote, metaclass=_HandleType):
    """A function, class or instance that stays in the runner, and behaves like it.

    Each is of a subclass that has just the special methods of the object's own class, so that `callable`
    and `isinstance(x, Iterable)` tell the truth. The object is never asked whether it equals plain data.
    """

    __slots__ = ("__weakref__", "_caller", "_description", "_hash", "_label", "_token")
    _caller: Caller
    _token: tuple[Any, ...]
    _label: str  # how a call shows it
    _description: str
    _hash: int | None  # the object's, if it goes by value
    _kind = ""  # from `classes.describe_class`
    _specials: frozenset[str] = frozenset()

    def __new__(
        cls,
        caller: Caller,
        token: Any,
        label: str,
        description: str,
        kind: str = "|call",
        digest: int | None = None,
    ) -> Any:
        handle: Handle = object.__new__(_handle_class(kind))
        for name, value in zip(
            Handle.__slots__[1:], (caller, description, digest, label, token), strict=True
        ):
            object.__setattr__(handle, name, value)
        return handle

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") or name.startswith(_READABLE_SPECIALS):
            return self._caller.get(self, name)
        if name == "__dict__" and self._caller.handles_work:
            return self._caller.operate("vars", self)
        if name == "__bases__" and self._is_class():  # which `issubclass` follows
            return (classes.nearest_class(self._ask(str, "describe_class")),)
        if name == "__signature__":
            parameters = self._ask(list, "signature")
            return inspect.Signature([_parameter(*parameter) for parameter in parameters])
        raise AttributeError(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._caller.operate("setattr", self, name, value, label=f"{self._name()}.{name} = ...")

    def __delattr__(self, name: str) -> None:
        self._caller.operate("delattr", self, name, label=f"del {self._name()}.{name}")

    def __dir__(self) -> list[str]:
        return self._ask(list, "dir")  # type: ignore[no-any-return]

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Which `isinstance` consults."""
        return (self._caller.handles_work and classes.nearest_class(self._kind)) or type(self)

    def __instancecheck__(self, instance: object) -> bool:
        if isinstance(instance, Handle):
            return bool(self._ask(bool, "isinstance", first=instance))
        return self.__subclasscheck__(type(instance))

    def __subclasscheck__(self, kind: Any) -> bool:
        if isinstance(kind, Handle):
            return bool(self._ask(bool, "issubclass", first=kind))
        if type(kind) is _HandleType:
            own = classes.ancestor_names(self._ask(str, "describe_class"))[:1]
            return set(own) <= set(classes.ancestor_names(getattr(kind, "_kind", "")))
        # An exception of the student's class, or a named tuple, is rebuilt here under its name.
        names = getattr(kind, "ancestor_names", [kind.__name__] if hasattr(kind, "_fields") else ())
        return self.__name__ in names

    def __eq__(self, other: object) -> Any:
        if other is self or not self._caller.handles_work:
            return other is self
        if (contents := self._contents()) is not self and not isinstance(other, Handle):
            return contents == other
        if isinstance(other, Handle):
            return other._caller is self._caller and self._ask(bool, "eq", first=other)
        if type(other) is _HandleType:
            return self._is_class_of(other)
        if isinstance(other, type) and self._is_class():
            return classes.nearest_class(self._ask(str, "describe_class")) is other
        return NotImplemented

    def __hash__(self) -> int:
        return id(self) if self._hash is None else self._hash

    def __bool__(self) -> bool:
        if not self._specials.isdisjoint(("bool", "len")):
            return bool(self._ask(bool, "bool"))
        if "call" in self._specials and self._description.startswith(("function", "method")):
            # Its scorers choose a method with `or`, which is no verdict on an answer.
            if str(sys._getframe(1).f_globals.get("__name__")).startswith("sklearn."):
                return True
            raise Mismatch(self, wanted="True or False")  # more likely `return f` for `return f(x)`
        if self._label.endswith(f"_{self._token[1]}"):
            raise Mismatch(self, wanted="True or False")  # a call's result
        return True

    def __copy__(self) -> Any:
        return self._caller.operate("copy", self, label=f"copy({self._name()})")

    def __deepcopy__(self, memo: object) -> Any:
        return self._caller.operate("deepcopy", self, label=f"deepcopy({self._name()})")

    def __reduce__(self) -> Any:
        raise TypeError(f"{self._name()} stays in the student's process, so it cannot be pickled")

    def __repr__(self) -> str:
        if self._caller.handles_work and is_test_code(sys._getframe(1)):
            return str(self._ask(str, "repr"))
        return self._name()

    def __str__(self) -> str:
        if self._caller.handles_work and is_test_code(sys._getframe(1)):
            return str(self._ask(str, "str"))
        return self._name()

    def _name(self) -> str:
        return self._label or f"<{self._description}>"

    def _global(self, name: str) -> Any:
        return self._caller.get(None, name)

    def _is_class(self) -> bool:
        return "builtins:type" in self._kind.partition("|")[0].split()

    def _is_class_of(self, handle_class: Any) -> bool:
        is_askable = self._caller.handles_work and self._is_class()
        return is_askable and bool(self._ask(str, "describe_class") == handle_class._kind)

    def _contents(self) -> Any:
        if not self._caller.handles_work or not self._specials.issuperset(("len", "iter")):
            return self
        contents = self._caller.operate("contents", self, label=self._name())
        return self if isinstance(contents, Handle) else contents

    def _ask(self, kind: type, operation: str, *, first: "Handle | None" = None) -> Any:
        """An operation whose result must be plain data of one type."""
        result = self._caller.operate(operation, *([] if first is None else [first]), self)
        if type(result) is not kind:
            raise Mismatch(self, wanted=f"an object whose {operation} is a {kind.__name__}")
        return result


def name_handle(handle: Handle, label: str) -> None:
    object.__setattr__(handle, "_label", label)


def _parameter(name: str, kind: Any, default: list[Any]) -> inspect.Parameter:
    return inspect.Parameter(name, kind, default=default[0] if default else inspect.Parameter.empty)


@lru_cache(maxsize=512)
def _handle_class(kind: str) -> Any:
    specials = classes.special_methods(kind)
    members: dict[str, Any] = {f"__{name}__": _METHODS[name] for name in specials & _METHODS.keys()}
    members["__doc__"] = property(lambda self: self._caller.get(self, "__doc__"))
    name = next((name for _, name in classes.ancestor_names(kind)[:1] if name.isidentifier()), "Handle")
    return _HandleType(name, (Handle,), {**members, "__slots__": (), "_kind": kind, "_specials": specials})


def _operator(name: str, side: str) -> Callable[[Handle, Any], Any]:
    def method(self: Handle, other: Any) -> Any:
        if name in _refused_operators and not isinstance(other, Handle):
            raise TypeError(
                f"`{_SYMBOLS[name]}` cannot be used between a {self._description} and plain data: the object "
                f"stays in the student's process, and no class of the reference defines __{name}__"
            )
        operands = (other, self) if side == "r" else (self, other)
        label = f" {_SYMBOLS[name]} ".join(
            one._name() if isinstance(one, Handle) else "..." for one in operands
        )
        return self._caller.operate(f"i{name}" if side == "i" else name, *operands, label=f"({label})")

    return method


def _unary(name: str) -> Callable[[Handle], Any]:
    return lambda self: self._caller.operate(name, self, label=f"{name}({self._name()})")


def _item(name: str) -> Callable[..., Any]:
    def method(self: Handle, key: Any, *value: Any) -> Any:
        shown = repr(key)[:40] if type(key) in (int, str) else "..."
        return self._caller.operate(name, self, key, *value, label=f"{self._name()}[{shown}]")

    return method


def _iterate(self: Handle) -> Iterator[Any]:
    items = self._caller.operate("iter", self, label=f"iter({self._name()})")
    if not isinstance(items, Handle):
        yield from items
        return
    while found := self._caller.operate("next", items, label=f"next({self._name()})"):
        yield found[0]


def _next(self: Handle) -> Any:
    return next(iter(self._caller.operate("next", self, label=f"next({self._name()})")))


def _contains(self: Handle, item: Any) -> bool:
    if "contains" in _refused_operators and not isinstance(item, Handle):
        return any(item == member for member in _iterate(self))
    return self._caller.operate("contains", self, item, label=f"... in {self._name()}") is True


def _array(self: Handle, dtype: Any = None, copy: Any = None) -> Any:
    values = self._caller.operate("array", self, label=f"np.asarray({self._name()})")
    if isinstance(values, Handle):
        raise Mismatch(self, wanted="an array")
    return np.asarray(values, dtype)


def _exit(self: Handle, *error: object) -> None:
    """The object is not told of an exception, and so cannot swallow a failed assertion."""
    self._caller.operate("exit", self)


_METHODS: dict[str, Callable[..., Any]] = {
    **{side + name: _operator(name, side) for name in BINARY for side in ("", "r", "i")},
    **{name: _operator(name, "") for name in COMPARISONS},
    **{name: _unary(name) for name in (*UNARY, "enter")},
    **{name: _item(name) for name in ("getitem", "setitem", "delitem")},
    "call": lambda self, /, *args, **kwargs: self._caller.call(self, args, kwargs),
    "iter": _iterate,
    "next": _next,
    "contains": _contains,
    "array": _array,
    "exit": _exit,
}

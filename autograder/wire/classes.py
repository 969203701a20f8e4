"""Describes the class of an object that stays in the runner, and finds its ancestors in the judge."""

import numbers
import sys
from abc import ABCMeta
from collections.abc import Iterable
from functools import lru_cache
from types import FunctionType
from typing import Any, cast

import numpy as np

BINARY = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
COMPARISONS = ("lt", "le", "gt", "ge")
UNARY = ("neg", "pos", "abs", "invert", "len", "float", "int", "index")
SPECIAL_METHODS = (
    *(prefix + name for name in BINARY for prefix in ("", "r", "i")),
    *COMPARISONS,
    *UNARY,
    *("call", "getitem", "setitem", "delitem", "iter", "next", "contains"),
    *("array", "bool", "enter", "exit", "eq"),
)

_OURS = ("autograder", "_pytest", "pytest", "hypothesis", "__main__")
# These always cross as data, so an object that stays behind is lying if it claims to be one.
_DATA = (numbers.Number, str, bytes, np.ndarray, np.generic)
_LIBRARY_DATA = {"NDFrame", "Index", "ExtensionArray", "Tensor", "_spbase"}


class Remote:
    """The base of handles, for code that must tell them from data and cannot import them."""

    __slots__ = ()

    def _contents(self) -> Any:
        """The plain dict, list or set that the object holds. The handle itself if it is no collection."""
        raise NotImplementedError

    def _global(self, name: str) -> Any:
        """A global of the submission that the object belongs to."""
        raise NotImplementedError


class Kept:
    """Makes a value stay in the runner although it is data."""

    def __init__(self, value: Any) -> None:
        self.value = value


@lru_cache(maxsize=512)
def describe_class(kind: type) -> str:
    """Its ancestors, itself first, and after a bar the special methods that it has."""
    ancestors = kind.__mro__[:-1]
    names = [f"{one.__module__}:{one.__name__}" for one in ancestors[:30]]
    methods = [name for name in SPECIAL_METHODS if any(vars(one).get(f"__{name}__") for one in ancestors)]
    return f"{' '.join(names)}|{' '.join(methods)}"


def special_methods(description: str) -> frozenset[str]:
    return frozenset(description.partition("|")[2].split()).intersection(SPECIAL_METHODS)


def ancestor_names(description: str) -> list[tuple[str, str]]:
    """The module and name of each."""
    return [word.partition(":")[::2] for word in description.partition("|")[0].split()[:30]]


def loaded_class(module: str, name: str) -> type | None:
    """A class that this process has already imported. The names are untrusted, so nothing is imported."""
    if (module, name) == ("builtins", "function"):
        return FunctionType
    kind: Any = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    if not issubclass(type(kind), type) or kind.__module__ != module or module.partition(".")[0] in _OURS:
        return None
    is_data = issubclass(kind, _DATA) or any(one.__name__ in _LIBRARY_DATA for one in kind.__mro__)
    return None if is_data else cast(type, kind)


def nearest_class(description: str) -> type | None:
    """The judge's own class of that description, or else one that has the same known ancestors."""
    names = ancestor_names(description)
    found = [loaded_class(*name) for name in names]
    if not found or found[0]:
        return found[0] if found else None
    return subclass_of(names[0][1], tuple(filter(None, found)))


class _NoHooks:
    def __init_subclass__(cls, **options: Any) -> None:
        """A library's own hook must not run for a class that the runner made up."""


@lru_cache(maxsize=256)
def subclass_of(name: str, ancestors: tuple[type, ...]) -> type:
    name = name if name.isidentifier() and len(name) < 100 else "object"
    try:
        return type(name, (_NoHooks, *_most_specific(ancestors)), {})
    except TypeError:  # no class can have all of these ancestors
        return ancestors[0]


def _most_specific(kinds: Iterable[type]) -> list[type]:
    usable = [kind for kind in dict.fromkeys(kinds) if type(kind) in (type, ABCMeta)]
    return [kind for kind in usable if not any(kind in other.__mro__[1:] for other in usable)]

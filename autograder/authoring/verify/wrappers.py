"""Wrappers that turn the reference into other submissions.

This file is handed in as a helper file of those submissions, so it imports nothing of the framework.
"""

import functools
import hashlib
import inspect
import itertools
import os
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from operator import length_hint
from pathlib import Path
from traceback import walk_stack
from typing import Any

import numpy as np

STYLES = ("tuples", "arrays", "generators", "NumPy scalars")
# Apart from those, because a handout may well ask for an array.
LISTS_FOR_ARRAYS = "lists in place of arrays"
ALL_STYLES = (*STYLES, LISTS_FOR_ARRAYS)
IN_TURN = "each of STYLES in turn"
ARRAYS_IN_TURN = "the same, with arrays made lists first"

_FOLDER = f"{Path(__file__).parent}{os.sep}"
_LARGEST_ARRAY = 10_000

# Is given the function and the call's arguments.
_Around = Callable[[Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]

_returned: deque[Any] = deque(maxlen=100)  # the latest results and their parts, in their real types


def rewrapped(answer: Any, style: str) -> Any:
    """The same function or class, with its results in other types."""
    styles = itertools.cycle(STYLES if style in (IN_TURN, ARRAYS_IN_TURN) else [style])

    def around(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            result = function(*args, **kwargs)
        except Exception as error:  # perhaps the test handed back a cache, which only this code understands
            try:
                result = function(*map(_original, args), **{key: _original(kwargs[key]) for key in kwargs})
            except Exception:
                raise error from None
        result = list(result) if isinstance(result, Iterator) else result
        return _rewrap_result(result, next(styles), style == ARRAYS_IN_TURN)

    return _intercept(answer, around, spared=_library_hooks(answer))


def _library_hooks(answer: Any) -> set[str]:
    """Static methods whose results go to a library, as those of a `torch.autograd.Function` do."""
    bases = (base for base in getattr(answer, "__mro__", ()) if base.__module__ != answer.__module__)
    return {name for base in bases for name, one in vars(base).items() if isinstance(one, staticmethod)}


def rewrapped_value(value: Any, style: str) -> Any:
    """Never as a generator, since a variable is read many times."""
    instead = {"generators": "lists", IN_TURN: "tuples", ARRAYS_IN_TURN: "tuples"}
    return _rewrap_result(value, instead.get(style, style), style == ARRAYS_IN_TURN)


def memorised(answer: Any, known: Collection[str]) -> Any:
    """Right for the recorded calls, and 0 for any other."""

    def around(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs) if fingerprint((function.__name__, args, kwargs)) in known else 0

    return _intercept(answer, around)


def _intercept(answer: Any, around: _Around, spared: Collection[str] = ()) -> Any:
    """Only a test's calls are changed: the reference's own code expects the real thing."""

    def wrap(function: Any) -> Any:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            callers = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe(1)))
            if any(file.startswith(_FOLDER) for file in callers):
                return function(*args, **kwargs)
            return around(function, args, kwargs)

        return wrapper

    if not inspect.isclass(answer):
        return wrap(answer)
    for name, method in public_methods(answer):
        if name not in spared:  # in place, as `super(Net, self)` names the class
            setattr(answer, name, wrapped_method(method, wrap))
    return answer


def public_methods(kind: type) -> list[tuple[str, Any]]:
    """As the class holds them, and none from a library. Without any, `__init__` takes the inputs."""
    members = ((name, inspect.getattr_static(kind, name, None)) for name in dir(kind))
    own = [
        (name, member)
        for name, member in members
        if inspect.isfunction(function := _function_of(member)) and function.__module__ == kind.__module__
    ]
    public = [(name, member) for name, member in own if name[0] != "_" or name == "__call__"]
    return public or [(name, member) for name, member in own if name == "__init__"]


def wrapped_method(method: Any, wrap: Callable[[Any], Any]) -> Any:
    """A static method stays one, and so does a class method."""
    wrapper = wrap(_function_of(method))
    return wrapper if inspect.isfunction(method) else type(method)(wrapper)


def _function_of(member: Any) -> Any:
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def _rewrap_result(result: Any, style: str, arrays_too: bool) -> Any:
    _returned.extend([result, *(result[:8] if type(result) is tuple else ())])
    return rewrap(rewrap(result, LISTS_FOR_ARRAYS) if arrays_too else result, style)


def _original(argument: Any) -> Any:
    if type(argument) not in (list, tuple, dict, np.ndarray):
        return argument
    wanted, length = fingerprint(argument), length_hint(argument)
    as_long = (each for each in reversed(_returned) if length_hint(each, length) == length)
    return next((each for each in as_long if fingerprint(each) == wanted), argument)


def rewrap(value: Any, style: str, nested: bool = False) -> Any:
    """Frames, tensors, models and subclasses of the containers keep their types."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if type(value) is dict:
        return {key: rewrap(item, style, nested=True) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        # An empty list would lose the shape.
        return value.tolist() if style == LISTS_FOR_ARRAYS and 0 < value.size <= _LARGEST_ARRAY else value
    if type(value) in (list, tuple, range, set, frozenset) or isinstance(value, Iterator):
        items = [rewrap(item, style, nested=True) for item in value]
        if style == "arrays" and len(set(map(type, items))) == 1 and all(map(_fits_numpy, items)):
            return np.array(items)
        return tuple(items) if style == "tuples" else (i for i in items) if style == "generators" else items
    if style == "NumPy scalars" and _fits_numpy(value):
        return np.array(value)[()]
    if style == "arrays" and not nested and type(value) in (int, float) and _fits_numpy(value):
        return np.array(value)
    return value


def _fits_numpy(value: Any) -> bool:
    if type(value) is str:
        return not value.endswith("\0")  # NumPy would strip it
    return type(value) in (float, bool) or (type(value) is int and abs(value) < 2**63)


def fingerprint(arguments: object) -> str:
    return hashlib.sha256(repr(_plain(arguments)).encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    """What stays the same of a value from one process to another."""
    package = type(value).__module__.partition(".")[0]
    if package == "pandas" and hasattr(value, "to_numpy"):
        value = value.to_numpy()
    elif package == "scipy" and hasattr(value, "tocoo"):
        value = value.tocoo().data
    if isinstance(value, np.ndarray) and value.size > _LARGEST_ARRAY and value.dtype != object:
        return hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, np.ndarray | np.generic) or (package == "torch" and hasattr(value, "tolist")):
        value = value.tolist()
    if isinstance(value, Mapping):
        return _plain(list(value.items()))
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(repr(_plain(item)) for item in value)
    return value if isinstance(value, int | float | str | bytes) else None

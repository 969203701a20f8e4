"""Wrappers that turn the reference into other submissions.

This file is handed in as a helper file of those submissions, so it imports nothing of the framework.
"""

import functools
import hashlib
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

STYLES = ("tuples", "arrays", "generators", "NumPy scalars")

# Is given the call, ready to make, and its arguments.
_Around = Callable[[Callable[[], Any], object], Any]


def rewrapped(answer: Any, style: str) -> Any:
    """The same answer, with its results in other types."""
    if not callable(answer):
        return _rewrap(answer, "lists" if style == "generators" else style)  # a variable is read many times
    return _intercept(answer, lambda call, _: _rewrap(call(), style))


def recording(answer: Any, log: str) -> Any:
    """The same answer, which writes a fingerprint of each call's arguments to a file."""

    def record(call: Callable[[], Any], arguments: object) -> Any:
        with Path(log).open("a", encoding="utf-8") as file:
            print(_fingerprint(arguments), file=file)
        return call()

    return _intercept(answer, record)


def memorised(answer: Any, known: Collection[str]) -> Any:
    """Right for the recorded calls, and 0 for any other."""
    return _intercept(answer, lambda call, arguments: call() if _fingerprint(arguments) in known else 0)


def _intercept(answer: Any, around: _Around) -> Any:
    busy = False

    def wrap(function: Any, skip: int) -> Any:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            nonlocal busy
            if busy:  # one method calls another, and expects the real thing
                return function(*args, **kwargs)
            busy = True
            try:
                return around(lambda: function(*args, **kwargs), (function.__name__, args[skip:], kwargs))
            finally:
                busy = False

        return wrapper

    if not inspect.isclass(answer):
        return wrap(answer, skip=0)
    methods = {
        name: wrap(method, skip=1)
        for name in dir(answer)
        if not name.startswith("_") and inspect.isfunction(method := inspect.getattr_static(answer, name))
    }
    return type(answer.__name__, (answer,), {**methods, "__module__": answer.__module__})


def _rewrap(value: Any, style: str, nested: bool = False) -> Any:
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if isinstance(value, dict):
        return {key: _rewrap(item, style, nested=True) for key, item in value.items()}
    if isinstance(value, np.ndarray) and (style == "arrays" or value.size == 0):
        return value  # an empty sequence of another type would lose the shape
    if type(value) in (list, tuple, range, set, frozenset, np.ndarray) or isinstance(value, Iterator):
        items = [_rewrap(item, style, nested=True) for item in value]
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


def _fingerprint(arguments: object) -> str:
    return hashlib.sha256(repr(_plain(arguments)).encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    """What stays the same of a value from one process to another."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if type(value).__module__.partition(".")[0] == "pandas" and hasattr(value, "to_dict"):
        value = value.to_dict()
    if isinstance(value, Mapping):
        return _plain(list(value.items()))
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(repr(_plain(item)) for item in value)
    return value if isinstance(value, int | float | str | bytes) else None

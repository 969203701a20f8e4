"""Watches the tests use the reference while their inputs are recorded, to learn what is worth trying."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from inspect import isclass
from itertools import islice
from typing import Any

import numpy as np
from hypothesis import currently_in_test_context

from autograder.authoring.verify.observations import Observations
from autograder.authoring.verify.wrappers import (
    ALL_STYLES,
    fingerprint,
    public_methods,
    rewrap,
    wrapped_method,
)
from autograder.course.outline import Outline
from autograder.testing.reference import Reference, value_of
from autograder.wire.lists import Drained

_MOST_RESULTS = 8  # of one test, whose types are looked at
_MOST_ITEMS, _DEEPEST = 20, 4
_COLLECTIONS = (dict, list, tuple, set, frozenset)


class Watcher:
    """`student(question)` stands for the reference, and inside `watching` its use is noted."""

    def __init__(self, outline: Outline, reference_at: Callable[[str], Reference]) -> None:
        self._outline, self._reference_at = outline, reference_at
        self._students: dict[Reference, _WatchedModule] = {}
        self._seen, self._is_public = Observations(), False
        self._is_in_call = False

    def student(self, question: str) -> object:
        reference = self._reference_at(question)
        return self._students.setdefault(reference, _WatchedModule(self._watched, reference, ""))

    @contextmanager
    def watching(self, question: str, *, is_public: bool) -> Iterator[Observations]:
        self._seen, self._is_public = Observations(), is_public
        with ExitStack() as restoring:
            for name in set(self._outline.names) - set(self._outline.variables):
                try:
                    answer = value_of(self._reference_at(question), name)
                except AttributeError:  # a later question's
                    continue
                for attribute, method in public_methods(answer) if isclass(answer) else ():
                    setattr(answer, attribute, wrapped_method(method, self._noting))
                    restoring.callback(setattr, answer, attribute, method)
            yield self._seen

    def _watched(self, name: str, value: Any) -> Any:
        if name in self._outline.variables:
            self._note_result(value)
        elif name in self._outline.names and callable(value) and not isclass(value):
            return self._noting(value)
        return value

    def _noting(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if self._is_in_call:
                return function(*args, **kwargs)
            if self._is_public and not currently_in_test_context():
                self._seen.public_calls.add(fingerprint((getattr(function, "__name__", ""), args, kwargs)))
            self._is_in_call = True
            try:
                result = function(*args, **kwargs)
            finally:
                self._is_in_call = False
            self._note_result(result)
            return result

        return call

    def _note_result(self, result: Any) -> None:
        if len(self._seen.types) >= _MOST_RESULTS:
            return
        result = _beginning(result[:_MOST_ITEMS] if type(result) is Drained else result)
        real = _types(result)
        can_restyle = "iterator" not in real  # the test has yet to read it
        others = (_types(rewrap(result, style)) if can_restyle else style for style in ALL_STYLES)
        self._seen.types.append((real, *others))


class _WatchedModule:
    def __init__(self, watched: Callable[[str, Any], Any], module: Reference, prefix: str) -> None:
        self.__watched, self.__module, self.__prefix = watched, module, prefix

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_WatchedModule__")):
            raise AttributeError(name)
        value, dotted = getattr(self.__module, name), self.__prefix + name
        if type(value) is Reference:
            return _WatchedModule(self.__watched, value, f"{dotted}.")
        return self.__watched(dotted, value)


def _beginning(value: Any, depth: int = 0) -> Any:
    """A small part of a value that may be large, or hold itself."""
    if type(value) not in _COLLECTIONS:
        return value
    most = _MOST_ITEMS if depth < _DEEPEST else 0
    if type(value) is dict:
        return {key: _beginning(item, depth + 1) for key, item in islice(value.items(), most)}
    return type(value)(_beginning(item, depth + 1) for item in islice(value, most))


def _types(value: Any) -> str:
    """Of a value and its parts, as a test gets them from a runner: a NumPy number arrives as Python's."""
    kind = type(value.item() if isinstance(value, np.generic) else value)
    if isinstance(value, Iterator):
        return "iterator"
    if kind not in _COLLECTIONS:
        return kind.__name__
    return f"{kind.__name__}{sorted(set(map(_types, value.values() if kind is dict else value)))}"

"""Decides which of the things that a name was bound to is the student's answer."""

import dis
from collections.abc import Collection
from difflib import get_close_matches
from enum import IntEnum
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from autograder.runner.forbidden import Guarded
from autograder.runner.sources import Sources
from autograder.wire.loading import Answer, Found
from autograder.wire.messages import WirePlace

_UNBOUND: Any = object()
_STUB_BODIES = ("pass", "return ...", "raise E", "raise E()", "raise E('')")


class _Rank(IntEnum):
    """A binding never displaces one of higher rank."""

    STUB = 0
    OTHER = 1  # a value where a function is wanted, the reverse, or a library's function
    ANSWER = 2


class _Binding(NamedTuple):
    rank: _Rank
    position: int
    value: Any
    place: WirePlace | None


class Answers:
    def __init__(
        self, namespace: dict[str, Any], sources: Sources, names: Collection[str], variables: Collection[str]
    ) -> None:
        self._namespace, self._sources, self._variables = namespace, sources, variables
        self._last = dict.fromkeys(names, _UNBOUND)
        self._bindings: dict[str, list[_Binding]] = {name: [] for name in names}

    def look(self, position: int = 0, place: WirePlace | None = None, defined: str = "") -> None:
        """Call after each top-level statement. `defined` is the name of a `def` or `class`."""
        for name, last in self._last.items():
            value = self._namespace.get(name, _UNBOUND)
            if value is not last and value is not _UNBOUND:
                rank = self._rank(name, value, defined == name)
                self._bindings[name].append(
                    _Binding(rank, position, value, place if defined == name else None)
                )
            self._last[name] = value

    def settle(self) -> dict[str, Any]:
        """The answers by name."""
        return {
            name: max(bindings, key=lambda binding: binding[:2]).value
            for name, bindings in self._bindings.items()
            if bindings
        }

    def findings(self) -> dict[str, Answer]:
        answers = self.settle()
        return {
            name: Answer(
                *self._finding(name, answers.get(name, _UNBOUND)),
                self._sources.place_of_def(answers.get(name)),
            )
            for name in self._bindings
        }

    def notes(self) -> list[str]:
        notes = []
        for name, bindings in self._bindings.items():
            ordered = sorted(bindings, key=lambda binding: binding.position)
            places = [binding.place for binding in ordered if binding.rank is _Rank.ANSWER and binding.place]
            if len(places) > 1:
                _, line, cell, _ = places[-1]
                where = f"line {line}" if cell is None else f"cell {cell}"
                notes.append(f"{name} is defined {len(places)} times. The last one, in {where}, was graded.")
        return notes

    def _finding(self, name: str, value: Any) -> tuple[Found, str]:
        if value is _UNBOUND:
            others = {key.lower(): key for key in self._namespace if key not in self._bindings}
            own = [key for key in others if self._rank(name, self._namespace[others[key]]) is _Rank.ANSWER]
            nearest = get_close_matches(name.lower(), own, n=1, cutoff=0.65)
            return Found.MISSING, others[nearest[0]] if nearest else ""
        return (Found.STUB if _is_stub(value) else Found.FUNCTION if callable(value) else Found.VALUE), ""

    def _rank(self, name: str, value: Any, defined_here: bool = False) -> _Rank:
        if _is_stub(value):
            return _Rank.STUB
        if name in self._variables:
            return _Rank.OTHER if callable(value) else _Rank.ANSWER
        return _Rank.ANSWER if callable(value) and (defined_here or self._is_own(value)) else _Rank.OTHER

    def _is_own(self, value: Any) -> bool:
        """Whatever is not plainly a library's counts, so that a partial or a wrapper does."""
        if isinstance(value, Guarded | BuiltinFunctionType | np.ufunc):
            return False
        if isinstance(value, MethodType):
            return self._is_own(value.__func__)
        if isinstance(value, type):
            methods = [member for member in vars(value).values() if isinstance(member, FunctionType)]
            return value.__module__ == self._namespace.get("__name__") or any(map(self._is_own, methods))
        if isinstance(value, FunctionType) and self._sources.owns_code(value.__code__.co_filename):
            return True
        if (wrapped := getattr(value, "__wrapped__", value)) is not value:
            return self._is_own(wrapped)
        return not isinstance(value, FunctionType)


def _is_stub(value: Any) -> bool:
    if isinstance(value, type):
        methods = [member for member in vars(value).values() if isinstance(member, FunctionType)]
        return bool(methods) and all(map(_is_stub, methods))
    if isinstance(value, FunctionType):
        return len(value.__code__.co_code) < 64 and _outline(value) in _STUBS
    return value is None or value is ...


def _outline(function: FunctionType) -> tuple[tuple[str, str], ...]:
    """A function's instructions, without the words of its strings."""
    return tuple(
        (step.opname, "" if "CONST" in step.opname and isinstance(step.argval, str) else repr(step.argval))
        for step in dis.get_instructions(function)
        if step.opname != "NOP"
    )


def _stub_outline(body: str) -> tuple[tuple[str, str], ...]:
    namespace: dict[str, Any] = {}
    exec(f"def stub():\n {body.replace('E', 'NotImplementedError')}", namespace)
    return _outline(namespace["stub"])


_STUBS = {_stub_outline(body) for body in _STUB_BODIES}

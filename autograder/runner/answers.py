"""Decides which of the things that a name was bound to is the student's answer."""

import dis
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from enum import IntEnum
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from autograder.runner.forbidden import Guarded
from autograder.runner.sources import Sources
from autograder.runner.statements import Statement
from autograder.runner.uses import UNBOUND
from autograder.submission.definitions import is_blank
from autograder.wire.loading import Answer, Found, Load, short_name
from autograder.wire.messages import WirePlace

_NOT_VALUES = (FunctionType, BuiltinFunctionType, ModuleType, type)
_STUB_BODIES = ("pass", "return ...", "raise E", "raise E()", "raise E('')")


class _Rank(IntEnum):
    """A binding never displaces one of higher rank."""

    STUB = 0
    OTHER = 1  # a value where a function is wanted, the reverse, or a library's function
    ELSEWHERE = 2  # in another of the student's files than the one that should have it
    ANSWER = 3


class _Binding(NamedTuple):
    rank: _Rank
    position: int
    value: Any


class Answers:
    """Names are those of `namespace`, or dotted, as `layers.affine`, for those of a module."""

    def __init__(
        self,
        namespace: dict[str, Any],
        sources: Sources,
        load: Load,
        find_module: Callable[[str], ModuleType | None] = sys.modules.get,
    ) -> None:
        self._namespace, self._sources, self._variables = namespace, sources, load.variables
        self._find_module, self._given_names = find_module, load.given_names
        names = load.all_names
        self._last = dict.fromkeys(names, UNBOUND)
        self._best: dict[str, _Binding] = {}
        self._spelt: set[str] = set()  # all that a statement binds, or would have but for an error
        self._definitions: dict[str, dict[WirePlace, int]] = {name: {} for name in names}
        endings = Counter(map(short_name, names))
        self._by_short_name = {short_name(name): name for name in names if endings[short_name(name)] == 1}

    def home(self, name: str) -> dict[str, Any]:
        """The globals that should hold a name. They are empty until its module is imported."""
        if "." not in name:
            return self._namespace
        module = self._find_module(name.rpartition(".")[0])
        return vars(module) if module else {}

    def look(
        self, position: int = 0, statement: Statement | None = None, namespace: dict[str, Any] | None = None
    ) -> list[str]:
        """Call after each top-level statement, with the globals that it ran in. Gives the new answers."""
        answered = []
        for name, last in self._last.items():
            home = self.home(name)
            value = self._last[name] = home.get(short_name(name), UNBOUND)
            if value is last or value is UNBOUND:
                continue
            is_definition = (
                statement is not None and home is namespace and statement.defines == short_name(name)
            )
            rank = self._rank(name, value, is_definition)
            if statement and is_definition and rank is _Rank.ANSWER:
                if is_blank(statement.node):  # a scaffold with its gaps still open
                    rank = _Rank.OTHER
                else:
                    self._definitions[name][statement.place] = position
            answered += self._offer(name, _Binding(rank, position, value))
        if statement and namespace:
            self._spelt |= statement.binds
            for short in statement.binds & self._by_short_name.keys() & namespace.keys():
                name, value = self._by_short_name[short], namespace[short]
                if namespace is not self.home(name) and self._rank(name, value) is _Rank.ANSWER:
                    answered += self._offer(name, _Binding(_Rank.ELSEWHERE, position, value))
        return answered

    def is_answered(self, name: str) -> bool:
        return name in self._best and self._best[name].rank is not _Rank.STUB

    def settle(self) -> dict[str, Any]:
        """The answers by name."""
        return {name: binding.value for name, binding in self._best.items()}

    def findings(self, stand_ins: Mapping[str, Any] | None = None) -> dict[str, Answer]:
        answers = self.settle() | dict(stand_ins or {})
        return {
            name: Answer(
                *self._finding(name, answers.get(name, UNBOUND)),
                self._sources.place_of_def(answers.get(name)),
                type(answers.get(name)) is FunctionType,
            )
            for name in self._last
        }

    def notes(self) -> list[str]:
        notes = []
        for name, places in self._definitions.items():
            if len(places) > 1:
                _, line, cell, _ = max(places, key=places.__getitem__)
                where = f"line {line}" if cell is None else f"cell {cell}"
                notes.append(f"{name} is defined {len(places)} times. The last one, in {where}, was graded.")
        for name, binding in self._best.items():
            if binding.rank is _Rank.ELSEWHERE and (place := self._sources.place_of_def(binding.value)):
                notes.append(f"{name} was taken from {place.file}.")
        return notes

    def _offer(self, name: str, binding: _Binding) -> list[str]:
        if name in self._best and binding[:2] < self._best[name][:2]:
            return []
        self._best[name] = binding
        return [] if binding.rank is _Rank.STUB else [name]

    def _finding(self, name: str, value: Any) -> tuple[Found, str]:
        if value is UNBOUND and short_name(name) in self._spelt:
            return Found.MISSING, ""
        if value is UNBOUND:
            home = self.home(name)
            taken = {*self._by_short_name, *self._given_names}
            others = {key.lower(): key for key in home if key not in taken and key[:1] != "_"}
            own = [key for key in others if self._rank(name, home[others[key]]) is _Rank.ANSWER]
            nearest = get_close_matches(short_name(name).lower(), own, n=1, cutoff=0.65)
            return Found.MISSING, others[nearest[0]] if nearest else ""
        return (Found.STUB if _is_stub(value) else Found.FUNCTION if callable(value) else Found.VALUE), ""

    def _rank(self, name: str, value: Any, defined_here: bool = False) -> _Rank:
        if _is_stub(value):
            return _Rank.STUB
        if name in self._variables:
            return _Rank.OTHER if isinstance(value, _NOT_VALUES) else _Rank.ANSWER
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

"""Puts the reference's answers in the place of the student's while the code loads, for follow-through."""

import builtins
import copy
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from autograder.runner.answers import Answers
from autograder.runner.conventions import like, with_any_collections, with_parameters_of, with_results_like
from autograder.runner.sources import whole_cell
from autograder.runner.statements import Statement
from autograder.wire.gradients import differentiable
from autograder.wire.loading import ClassParts, Load, StandIn, short_name


class Substitution:
    def __init__(self, load: Load, answers: Answers, statements: Sequence[Statement]) -> None:
        """`statements` are the entry's."""
        self._answers, self._stand_ins = answers, load.stand_ins
        self._values = {name: _usable(short_name(name), one) for name, one in load.stand_ins.items()}
        self._last_statement: dict[str, Statement] = {}  # after which a value is put in place
        self._placed: set[str] = set()
        self._overruled: set[object] = set()  # the cells, or a script's statements, that set such a value
        for name, (value, question, *_) in load.stand_ins.items():
            later = load.questions[load.questions.index(question) + 1 :] if question in load.questions else ()
            ends = [statement for statement in statements if question in statement.checks]
            if not ends and any(name in load.names_of(other) for other in later):
                ends = [statement for statement in statements if name in statement.binds][:1]
            if ends and not callable(value):
                self._last_statement[name] = ends[-1]

    def in_force(self) -> dict[str, Any]:
        """The stand-ins whose names no later question has taken over."""
        return {name: self._fresh(name) for name in self._values}

    def begin(self, namespace: dict[str, Any]) -> None:
        """Call as a file starts to run: the student may not bind the name at all."""
        for name in self._values.keys() - self._placed:
            if self._answers.home(name) is namespace:
                self._placed.add(name)
                namespace[short_name(name)] = self._fresh(name)

    def after(self, statement: Statement, namespace: dict[str, Any]) -> None:
        for name, value in list(self._values.items()):
            short, is_last = short_name(name), self._last_statement.get(name) is statement
            # A helper file that defines the function has callers of its own.
            is_due = is_last or (callable(value) and statement.defines == name)
            if statement.defines == short and all(
                type(one) is FunctionType for one in (value, namespace.get(short))
            ):
                self._values[name] = self._in_place_of(namespace[short], name)
            if is_due or (
                self._answers.home(name) is namespace and self._is_displaced(name, statement, namespace)
            ):
                home, fresh = namespace if callable(value) else self._answers.home(name), self._fresh(name)
                if not callable(value):
                    self._overruled.add(_cell_of(statement))
                home[short] = like(home.get(short), fresh) if self._stand_ins[name].copies_form else fresh
            if is_last:
                del self._values[name]

    def overrules(self, statement: Statement) -> bool:
        """Whether it works towards a value that stands in, and so may well fail on the finished one."""
        return _cell_of(statement) in self._overruled

    def _in_place_of(self, own: FunctionType, name: str) -> Any:
        stand_in = self._stand_ins[name]
        function = with_any_collections(
            own, with_parameters_of(own, _function(stand_in), stand_in.parameters)
        )
        return with_results_like(own, function) if stand_in.copies_form else function

    def _is_displaced(self, name: str, statement: Statement, namespace: dict[str, Any]) -> bool:
        if callable(value := self._values[name]):
            return namespace.get(short_name(name)) is not value
        return bool({short_name(name), "*"} & statement.binds) or short_name(name) in statement.alters

    def _fresh(self, name: str) -> Any:
        return copy.deepcopy(self._values[name])


def _cell_of(statement: Statement) -> object:
    return whole_cell(statement.place) or statement


def _usable(name: str, stand_in: StandIn) -> Any:
    if stand_in.parts:
        return _inheritable(name, stand_in.value, stand_in.parts)
    is_function = type(stand_in.value) is FunctionType
    return with_any_collections(None, _function(stand_in)) if is_function else stand_in.value


def _function(stand_in: StandIn) -> Any:
    return differentiable(stand_in.value, stand_in.gradients) if stand_in.gradients else stand_in.value


def _inheritable(name: str, make: Callable[..., Any], parts: ClassParts) -> type:
    """Its instances live in the judge. Those of a subclass live here, and call its methods there."""
    metaclass: Any = type(type(name, parts.bases, {}))
    made: list[type] = []

    class StandInType(metaclass):  # type: ignore[misc]
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            if cls is not stand_in:
                return super().__call__(*args, **kwargs)
            made.append(type(instance := make(*args, **kwargs)))
            return instance

        def __instancecheck__(cls, instance: object) -> bool:
            return (cls is stand_in and type(instance) in made) or bool(super().__instancecheck__(instance))

    members = {
        key: function if kind == "method" else getattr(builtins, kind)(function)
        for key, (kind, function) in parts.methods.items()
    }
    stand_in: type = StandInType(
        name, parts.bases, {"__module__": parts.module, **parts.constants, **members}
    )
    return stand_in

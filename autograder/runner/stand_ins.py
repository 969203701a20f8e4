"""Puts the reference's answers in the place of the student's while the code loads, for follow-through."""

import builtins
import copy
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from autograder.runner.answers import Answers
from autograder.runner.conventions import like, with_any_collections, with_parameters_of, with_results_like
from autograder.runner.handover import Handover, cell_of, changes_name
from autograder.runner.statements import Statement
from autograder.wire.gradients import differentiable
from autograder.wire.loading import ClassParts, Load, StandIn, short_name


class Substitution:
    def __init__(self, load: Load, answers: Answers, statements: Sequence[Statement]) -> None:
        """`statements` are the entry's."""
        self._answers, self._stand_ins, self._entry = answers, load.stand_ins, load.entry
        self._values = {name: _usable(short_name(name), one) for name, one in load.stand_ins.items()}
        self._placed: set[str] = set()
        self._overruled: set[object] = set()  # the cells, or a script's statements, that set such a value
        self._handovers = {
            name: Handover(load, one.question, name, statements)
            for name, one in load.stand_ins.items()
            if not callable(one.value)
        }
        self._taken_over: set[str] = set()  # values that a later question's code has changed
        self._released: set[str] = set()  # those, and the values whose check has passed

    @property
    def doubts(self) -> int:
        """The most steps that change one value, and may be its own question's work or a later one's."""
        return max((one.doubts for one in self._handovers.values()), default=0)

    def in_force(self) -> dict[str, Any]:
        """The stand-ins whose names no later question can have taken over."""
        return {name: self._fresh(name) for name in self._values if name not in self._released}

    def begin(self, namespace: dict[str, Any]) -> None:
        """Call as a file starts to run: the student may not bind the name at all."""
        for name in self._values.keys() - self._placed:
            if self._answers.home(name) is namespace:
                self._placed.add(name)
                namespace[short_name(name)] = self._fresh(name)

    def after(self, statement: Statement, namespace: dict[str, Any]) -> None:
        for name, value in list(self._values.items()):
            short = short_name(name)
            if statement.defines == short and all(
                type(one) is FunctionType for one in (value, namespace.get(short))
            ):
                self._values[name] = self._in_place_of(namespace[short], name)
            is_at_home = self._answers.home(name) is namespace
            if not callable(value):
                if self._is_value_due(name, statement, is_at_home=is_at_home):
                    self._overruled.add(cell_of(statement))
                    self._put(name, self._answers.home(name))
            # A helper file that defines the function has callers of its own.
            elif statement.defines == name or (is_at_home and namespace.get(short) is not self._values[name]):
                self._put(name, namespace)

    def overrules(self, statement: Statement) -> bool:
        """Whether it works towards a value that stands in, and so may well fail on the finished one."""
        return cell_of(statement) in self._overruled

    def _in_place_of(self, own: FunctionType, name: str) -> Any:
        stand_in = self._stand_ins[name]
        function = with_any_collections(
            own, with_parameters_of(own, _function(stand_in), stand_in.parameters)
        )
        return with_results_like(own, function) if stand_in.copies_form else function

    def _is_value_due(self, name: str, statement: Statement, *, is_at_home: bool) -> bool:
        is_due = False
        if is_at_home and changes_name(statement, short_name(name)):
            is_due = self._handovers[name].is_its_own.get(statement.key, name not in self._released)
            if is_due:
                self._taken_over.discard(name)
                self._released.discard(name)
            else:
                self._taken_over.add(name)
                self._released.add(name)
        if self._stand_ins[name].question in statement.checks and statement.place.file == self._entry:
            self._released.add(name)
            return name not in self._taken_over  # a function may have changed it unseen
        return is_due

    def _put(self, name: str, home: dict[str, Any]) -> None:
        short, fresh = short_name(name), self._fresh(name)
        home[short] = like(home.get(short), fresh) if self._stand_ins[name].copies_form else fresh

    def _fresh(self, name: str) -> Any:
        return copy.deepcopy(self._values[name])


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

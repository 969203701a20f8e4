"""Puts the reference's answers in the place of the student's while the code loads, for follow-through."""

import copy
from collections.abc import Sequence
from typing import Any

from autograder.runner.answers import Answers, short_name
from autograder.runner.statements import Statement
from autograder.wire.loading import Load


class Substitution:
    def __init__(self, load: Load, answers: Answers, statements: Sequence[Statement]) -> None:
        """`statements` are the entry's."""
        self._answers = answers
        self._values = {name: value for name, (value, _) in load.stand_ins.items()}
        self._last_statement: dict[str, Statement] = {}  # after which a value is put in place
        self._placed: set[str] = set()
        for name, (value, question) in load.stand_ins.items():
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
            if is_due or (
                self._answers.home(name) is namespace and self._is_displaced(name, statement, namespace)
            ):
                (namespace if callable(value) else self._answers.home(name))[short] = self._fresh(name)
            if is_last:
                del self._values[name]

    def _is_displaced(self, name: str, statement: Statement, namespace: dict[str, Any]) -> bool:
        if callable(value := self._values[name]):
            return namespace.get(short_name(name)) is not value
        return bool({short_name(name), "*"} & statement.binds) or short_name(name) in statement.alters

    def _fresh(self, name: str) -> Any:
        return copy.deepcopy(self._values[name])

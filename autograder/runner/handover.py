"""Tells the statements that make a variable's answer from those of later questions, which may go on with it.

A value that stands in overrules the first kind, and must leave the second alone. The `check` cells tell them
apart. Without those, only the place of the later answers does, and some statements stay in doubt.
"""

from collections.abc import Sequence
from itertools import groupby

from autograder.runner.sources import whole_cell
from autograder.runner.statements import Statement
from autograder.wire.loading import Load, short_name

_Step = list[Statement]


class Handover:
    """For one name that the answer to `question` sets. `statements` are the entry's."""

    def __init__(self, load: Load, question: str, name: str, statements: Sequence[Statement]) -> None:
        later = load.questions[load.questions.index(question) + 1 :] if question in load.questions else ()
        self._question, self._later, self._name = question, set(later), short_name(name)
        self._answers = set(map(short_name, load.names_of(question))) or {self._name}
        self._later_answers = {short_name(each) for other in later for each in load.names_of(other)}
        self.is_its_own: dict[str, bool] = {}  # by the key of each statement that changes the name
        self.doubtful: list[_Step] = []  # taken for the question's own
        steps = self._steps(statements)
        is_answered = is_checked = False
        for number, step in enumerate(steps):
            if changes := [one for one in step if changes_name(one, self._name)]:
                verdict = self._is_own(steps[number:], is_answered=is_answered, is_checked=is_checked)
                self.is_its_own |= {one.key: verdict is not False for one in changes}
                self.doubtful += [changes] * (verdict is None)
            is_answered |= _binds(step, self._answers)
            is_checked |= any(question in one.checks for one in step)

    def leave_alone(self, count: int) -> None:
        """Take the last `count` of the doubtful steps for later work."""
        for step in self.doubtful[::-1][:count]:
            self.is_its_own |= {one.key: False for one in step}

    def _steps(self, statements: Sequence[Statement]) -> list[_Step]:
        """Whole cells, unless one holds more than a single question's work."""
        steps, is_answered = [], False
        for _, group in groupby(statements, key=cell_of):
            cell = list(group)
            is_first = not is_answered and _binds(cell, self._answers)
            is_mixed = any(one.checks for one in cell) or (is_first and _binds(cell, self._later_answers))
            steps += [[one] for one in cell] if is_mixed else [cell]
            is_answered |= is_first
        return steps

    def _is_own(self, steps: Sequence[_Step], *, is_answered: bool, is_checked: bool) -> bool | None:
        """Of the first of `steps`. None where it is in doubt."""
        has_moved_on = False
        for step in steps:
            checks = {question for one in step for question in one.checks}
            if self._question in checks:
                return None if has_moved_on and is_answered else True
            if checks & self._later:
                break
            has_moved_on |= _binds(step, self._later_answers - self._answers)
        if is_checked:
            return False
        if not is_answered:
            return True
        return False if _binds(steps[0], self._later_answers) else None


def changes_name(statement: Statement, name: str) -> bool:
    return bool({name, "*"} & statement.binds) or name in statement.alters


def cell_of(statement: Statement) -> object:
    """In a script, each statement is one of its own."""
    return whole_cell(statement.place) or statement


def _binds(step: _Step, names: set[str]) -> bool:
    return any(one.binds & names for one in step)

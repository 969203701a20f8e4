"""Tells the statements that make a variable's answer from those of later questions, which may go on with it.

A value that stands in overrules the first kind, and must leave the second alone. The `check` cells tell them
apart. Without those a statement is in doubt, as is a copy of one of the first kind among the second.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import groupby

from autograder.runner.sources import whole_cell
from autograder.runner.statements import Statement
from autograder.wire.loading import Load, short_name


class Handover:
    """For one name that the answer to `question` sets. `statements` are the entry's."""

    def __init__(self, load: Load, question: str, name: str, statements: Sequence[Statement]) -> None:
        self._question, self._later, self._name = question, load.questions_after(question), short_name(name)
        self._answers = set(map(short_name, load.names_of(question) or [name]))
        self._later_answers = {short_name(each) for other in self._later for each in load.names_of(other)}
        self._first_cell = next((cell_of(one) for one in statements if one.binds & self._answers), None)
        self.is_its_own: dict[str, bool] = {}  # by the key of each statement that changes the name
        own_code, doubtful = set(), []
        for statement, verdict in self._verdicts(statements):
            code = ast.dump(statement.node)
            is_copy = not verdict and code in own_code
            if verdict is None or is_copy:
                step = statement if cell_of(statement) == self._first_cell else cell_of(statement)
                doubtful.append((step, is_copy, statement.key))
            if verdict is not False:
                own_code.add(code)
            self.is_its_own[statement.key] = verdict is not False or is_copy
        steps = [[key for *_, key in step] for _, step in groupby(doubtful, lambda one: one[:2])]
        self.doubts = len(steps)
        self.is_its_own |= {key: False for step in steps[::-1][: load.doubts_left_alone] for key in step}

    def _verdicts(self, statements: Sequence[Statement]) -> Iterator[tuple[Statement, bool | None]]:
        """Each change, and whether it is the question's own. None where that is in doubt."""
        moves_on = self._before_own_checks(statements)
        later_cells = {cell_of(one) for one in statements if one.binds & self._later_answers}
        last = next((one for one in reversed(statements) if changes_name(one, self._name)), None)
        if last is None:
            return
        is_answered = is_checked = is_bound = False  # by the statements before
        for one in statements:
            if changes_name(one, self._name):
                is_in_first = cell_of(one) == self._first_cell
                if one in moves_on:
                    yield one, None if moves_on[one] and is_answered else True
                elif is_checked or not is_answered:
                    yield one, not is_checked
                elif self._name in self._later_answers:  # then its last change, at least, is the later answer
                    yield (
                        one,
                        False if one is last else (is_in_first and cell_of(last) != cell_of(one)) or None,
                    )
                elif cell_of(one) not in later_cells:
                    yield one, is_in_first or None
                else:
                    yield one, None if is_bound or is_in_first else False
            is_answered |= bool(one.binds & self._answers)
            is_checked |= self._question in one.checks
            is_bound |= self._name in one.binds

    def _before_own_checks(self, statements: Sequence[Statement]) -> dict[Statement, bool]:
        """Those whose next check is this question's, each with whether a later answer comes before that."""
        found: dict[Statement, bool] = {}
        is_next = has_moved_on = False
        for one in reversed(statements):
            if self._question in one.checks:
                is_next, has_moved_on = True, False
            elif any(question in self._later for question in one.checks):
                is_next = False
            else:
                has_moved_on |= bool(one.binds & self._later_answers - self._answers)
            if is_next:
                found[one] = has_moved_on
        return found


def changes_name(statement: Statement, name: str) -> bool:
    return bool({name, "*"} & statement.binds) or name in statement.alters


def cell_of(statement: Statement) -> object:
    """In a script, each statement is one of its own."""
    return whole_cell(statement.place) or statement

"""Tells the statements that make a variable's answer from those of later questions, which may go on with it.

A value that stands in overrules the first kind, and must leave the second alone. The `check` cells tell them
apart. Without those a statement is in doubt, as is a copy of one of the first kind among the second.
"""

import ast
from collections.abc import Sequence
from itertools import groupby

from autograder.runner.sources import whole_cell
from autograder.runner.statements import Statement
from autograder.wire.loading import Load, short_name


class Handover:
    """For one name that the answer to `question` sets. `statements` are the entry's."""

    def __init__(self, load: Load, question: str, name: str, statements: Sequence[Statement]) -> None:
        later = load.questions[load.questions.index(question) + 1 :] if question in load.questions else ()
        self._question, self._later, self._name = question, set(later), short_name(name)
        self._answers = set(map(short_name, load.names_of(question) or [name]))
        self._later_answers = {short_name(each) for other in later for each in load.names_of(other)}
        self._statements = statements
        self.is_its_own: dict[str, bool] = {}  # by the key of each statement that changes the name
        own_code, doubtful = set(), []
        first_cell = next((cell_of(one) for one in statements if one.binds & self._answers), None)
        for at, statement in enumerate(statements):
            if changes_name(statement, self._name):
                verdict, code = self._is_own(at), ast.dump(statement.node)
                is_copy = not verdict and code in own_code
                if verdict is None or is_copy:
                    step = statement if cell_of(statement) == first_cell else cell_of(statement)
                    doubtful.append((step, is_copy, statement.key))
                if verdict is not False:
                    own_code.add(code)
                self.is_its_own[statement.key] = verdict is not False or is_copy
        steps = [[key for *_, key in step] for _, step in groupby(doubtful, lambda one: one[:2])]
        self.doubts = len(steps)
        self.is_its_own |= {key: False for step in steps[::-1][: load.doubts_left_alone] for key in step}

    def _is_own(self, at: int) -> bool | None:
        """None where it is in doubt."""
        earlier, statement = self._statements[:at], self._statements[at]
        answers = [one for one in earlier if one.binds & self._answers]
        has_moved_on = False
        for one in self._statements[at:]:
            if self._question in one.checks:
                return None if has_moved_on and answers else True
            if self._later.intersection(one.checks):
                break
            has_moved_on |= bool(one.binds & self._later_answers - self._answers)
        if any(self._question in one.checks for one in earlier):
            return False
        if not answers:
            return True
        cell = [one for one in self._statements if cell_of(one) == cell_of(statement)]
        changes = [one for one in self._statements if changes_name(one, self._name)]
        if self._name in self._later_answers:  # then its last change, at least, is the later answer
            if statement is changes[-1]:
                return False
            return (answers[0] in cell and changes[-1] not in cell) or None
        if not any(one.binds & self._later_answers for one in cell):
            return answers[0] in cell or None
        is_new_name = not any(self._name in one.binds for one in earlier)
        return False if is_new_name and answers[0] not in cell else None


def changes_name(statement: Statement, name: str) -> bool:
    return bool({name, "*"} & statement.binds) or name in statement.alters


def cell_of(statement: Statement) -> object:
    """In a script, each statement is one of its own."""
    return whole_cell(statement.place) or statement

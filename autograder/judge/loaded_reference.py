"""The reference as the judge holds it: run once, within the judge's limits."""

from functools import cached_property
from typing import Any

from autograder.course import Assignment
from autograder.course.outline import Outline, QuestionOutline
from autograder.errors import AssignmentError
from autograder.judge.bounds import OutOfTime, describe_fault, preparation_seconds, time_limit
from autograder.judge.code_map import CodeMap
from autograder.judge.jobs import reference_job
from autograder.judge.pytest_driver import Suite
from autograder.remote.proxies import allow_operators_in
from autograder.submission.code import read_sources
from autograder.testing.reference import Reference, at_question, value_of
from autograder.wire.loading import short_name


class LoadedReference:
    """Raises `AssignmentError`, with the line, if the reference fails or runs away."""

    def __init__(self, assignment: Assignment, outline: Outline, suite: Suite) -> None:
        self.assignment, self._outline = assignment, outline
        seconds = preparation_seconds(assignment.config.limits)
        try:
            with suite.memory.applied(), time_limit(seconds):
                self.at_end = Reference(assignment)
        except (Exception, OutOfTime, SystemExit) as error:
            where = suite.locate(error, f"{assignment.solution}:1")
            raise AssignmentError(f"{where}: {describe_fault(error, suite.memory)}") from None
        at_check = [question.id for question in outline.questions if question.is_judged_at_check]
        self._at_check = {question: at_question(self.at_end, question) for question in at_check}
        allow_operators_in("\n".join(part.source for part in assignment.code.parts))

    def at(self, question: str) -> Reference:
        """With its variables as they stand when that question is judged."""
        return self._at_check.get(question, self.at_end)

    def is_quiz_question(self, question: QuestionOutline) -> bool:
        """Whether the answer is a choice that the reference does not work out from other answers."""
        if not question.names or question.names != question.variables:
            return False
        others = {
            short_name(name) for one in self._outline.questions for name in (*one.names, *one.also_sets)
        }
        values = [value_of(self.at(question.id), name) for name in question.names]
        return _is_choice(values) and not self._used_by(question) & others

    def uses(self, question: QuestionOutline, other: QuestionOutline) -> bool:
        """Whether its answer to one question needs its answer to the other."""
        return not self._used_by(question).isdisjoint(map(short_name, other.names))

    def _used_by(self, question: QuestionOutline) -> set[str]:
        return self._code.used_by(question.id, question.names).difference(map(short_name, question.names))

    @cached_property
    def names(self) -> set[str]:
        """All that its main file binds."""
        return {name for statement in self._code.entry for name in statement.binds}

    @cached_property
    def _code(self) -> CodeMap:
        job = reference_job(self.assignment)
        files = dict(job.files)
        entry = job.entry or ""
        return CodeMap(read_sources(entry, files.pop(entry)), files)


def _is_choice(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_choice(list(value.values()))
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(_is_choice, value))
    return isinstance(value, str | bool)

"""The small part of a result that scores and class statistics need, so that a whole class fits in memory."""

from fractions import Fraction
from hashlib import sha256

from msgspec import Struct

from autograder.results import Diagnosis, Kind, ManualAnswer, Result, Status, to_json


class FailedQuestion(Struct, frozen=True, omit_defaults=True):
    id: str
    tests: tuple[str, ...]  # the ids of those that failed
    mistakes: tuple[Diagnosis, ...] = ()
    behaviour: str = ""  # equal for answers that fail in the same way


class Summary(Struct, frozen=True, omit_defaults=True):
    status: Status
    reason: str = ""
    earned: dict[str, Fraction] = {}
    failed: tuple[FailedQuestion, ...] = ()
    flags: tuple[str, ...] = ()
    answers: dict[str, str] = {}  # a digest of each answer to be marked by hand that was found
    answers_nothing: bool = False  # as with the work for another assignment


def summarise(result: Result) -> Summary:
    failed = tuple(
        FailedQuestion(question.id, tests, question.mistakes, question.behaviour)
        for question in result.questions
        if (tests := tuple(verdict.test.id for verdict in question.verdicts if verdict.failure))
    )
    kinds = {v.failure and v.failure.kind for question in result.questions for v in question.verdicts}
    answers = {answer.question: _digest(answer) for answer in result.manual if answer.cells}
    return Summary(
        result.status,
        result.reason,
        {question.id: question.earned for question in result.questions},
        failed,
        result.flags,
        answers,
        kinds == {Kind.MISSING} and not answers,
    )


def _digest(answer: ManualAnswer) -> str:
    """The cells' numbers are left out, as a cell added above an answer does not change it."""
    return sha256(to_json([answer.text.strip(), answer.code.strip(), answer.figures])).hexdigest()[:32]

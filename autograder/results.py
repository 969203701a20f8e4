"""What grading one submission found, as plain data. Every output renders from these types."""

from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

T = TypeVar("T")

_fraction = lru_cache(4096)(Fraction)  # a class has few different points, and parsing them is slow


class Status(StrEnum):
    GRADED = "graded"
    PARTIAL = "partly loaded"  # graded, though some top-level code failed
    UNREADABLE = "unreadable"
    MISSING = "missing"
    FAULT = "grader fault"  # ours or the assignment's: there is no grade, and never a zero


NO_ANSWER_CELL = "No answer cell was found for"  # begins a flag that marking those questions settles
NO_CODE = "The submission has no .py or .ipynb file."  # begins the reason that a result is unreadable


class Kind(StrEnum):
    """Why a test did not earn all its points."""

    WRONG = "wrong"
    RAISED = "raised"
    NO_ERROR = "no error"  # the test wanted an exception
    PRINTED = "printed"  # printed the answer and returned None
    SIGNATURE = "signature"
    UNUSABLE = "unusable"  # a result that cannot cross: cyclic, endless, huge
    CRASHED = "crashed"
    CHANGED_ARGUMENT = "changed argument"
    MISSING = "missing"
    STUB = "stub"
    FORBIDDEN = "forbidden"
    LIMIT = "limit"
    NOT_RUN = "not run"
    NON_ANSWER = "non-answer"
    PARTIAL = "partial credit"  # the test gave a share of its points


# Kinds whose summary comes from the judge, the config or the load, so that no hidden input can be in it.
_SAFE_WHEN_HIDDEN = {
    Kind.CHANGED_ARGUMENT,
    Kind.MISSING,
    Kind.STUB,
    Kind.FORBIDDEN,
    Kind.LIMIT,
    Kind.NOT_RUN,
    Kind.NON_ANSWER,
}


class Place(Struct, frozen=True):
    """A line of the student's own code. Cells count from 1, Markdown cells included."""

    file: str
    line: int
    cell: int | None = None
    source: str = ""

    def __str__(self) -> str:
        cell = "" if self.cell is None else f", cell {self.cell}"
        return f"{self.file}{cell}, line {self.line}"


class Failure(Struct, frozen=True):
    """Why a test failed. All but `kind` and `summary` may be empty, and all may hold the student's text."""

    kind: Kind
    summary: str  # one sentence for a first-year student
    message: str = ""  # the test author's words, or the exception's text
    call: str = ""  # Python, ready to paste
    expected: str = ""
    actual: str = ""
    printed: str = ""
    place: Place | None = None


class Test(Struct, frozen=True):
    """One test function, with all its parameters and inputs. It passes or fails as a whole."""

    __test__ = False

    id: str
    title: str
    points: Fraction
    hidden: bool
    hint: str = ""


class Question(Struct, frozen=True):
    id: str
    tests: tuple[Test, ...]

    @property
    def possible(self) -> Fraction:
        return sum((test.points for test in self.tests), Fraction(0))


class Verdict(Struct, frozen=True):
    test: Test
    failure: Failure | None = None
    share: Fraction = Fraction(0)  # of the test's points, kept despite a failure of kind PARTIAL

    @property
    def earned(self) -> Fraction:
        return self.test.points if self.failure is None else self.test.points * self.share

    @property
    def passed(self) -> bool:
        return self.failure is None


class Diagnosis(Struct, frozen=True):
    """A known mistake that the student's answer behaves like."""

    id: str
    title: str
    hint: str
    needs_reveal: bool = False


class QuestionResult(Struct, frozen=True):
    id: str
    verdicts: tuple[Verdict, ...]
    mistakes: tuple[Diagnosis, ...] = ()
    behaviour: str = ""  # equal for answers that fail in the same way; empty if none failed
    stood_in: tuple[str, ...] = ()  # earlier questions for which the reference stood in to earn these points
    clues: tuple[str, ...] = ()  # patterns in the failures, in the judge's fixed words, if no mistake fits

    def hint_for(self, verdict: Verdict) -> str:
        """A test's hint is about wrong values, so it would mislead after a hang, or beside a named mistake.

        A missing error is a slip of its own, which a named mistake need not account for.
        """
        kinds = (Kind.NO_ERROR,) if self.mistakes else (Kind.WRONG, Kind.RAISED, Kind.NO_ERROR)
        return verdict.test.hint if verdict.failure and verdict.failure.kind in kinds else ""

    @property
    def earned(self) -> Fraction:
        return sum((verdict.earned for verdict in self.verdicts), Fraction(0))

    @property
    def possible(self) -> Fraction:
        return sum((verdict.test.points for verdict in self.verdicts), Fraction(0))


class LoadProblem(Struct, frozen=True):
    """A cell or top-level statement that failed, overran or did not parse."""

    message: str
    place: Place | None = None


class ManualAnswer(Struct, frozen=True):
    """What a student wrote or drew for a question that is marked by hand. All of it is untrusted."""

    question: str
    text: str = ""  # from their Markdown cells
    code: str = ""  # from their code cells
    figures: tuple[bytes, ...] = ()  # PNG files that our own run drew
    cells: tuple[int, ...] = ()  # where it was found; empty if it was not

    @property
    def is_blank(self) -> bool:
        return not (self.text or self.code or self.figures)


class Result(Struct, frozen=True):
    """Only graded and partly loaded submissions have `questions`."""

    status: Status
    file: str = ""  # the file that was graded
    reason: str = ""  # why there are no questions
    questions: tuple[QuestionResult, ...] = ()
    load_problems: tuple[LoadProblem, ...] = ()
    notes: tuple[str, ...] = ()  # for the student, such as "rmse is defined twice"
    flags: tuple[str, ...] = ()  # for staff: why this submission needs a human's eye
    calls: int = 0  # calls made to the student's code
    slowest_call: float = 0.0  # seconds on the wall clock; no grade depends on it
    manual: tuple[ManualAnswer, ...] = ()

    @property
    def earned(self) -> Fraction:
        return sum((question.earned for question in self.questions), Fraction(0))


def for_student(result: Result, *, reveal: bool) -> Result:
    """The part of a result that its student may see. All that a student is shown passes through here."""
    reason = "Grading failed through no fault of yours. Your work will be graded again."
    return replace(
        result,
        reason=reason if result.status is Status.FAULT else result.reason,
        questions=result.questions if reveal else tuple(map(_conceal_question, result.questions)),
        flags=(),
        calls=0,
        slowest_call=0.0,
    )


def _conceal_question(question: QuestionResult) -> QuestionResult:
    return QuestionResult(
        question.id,
        tuple(map(_conceal_verdict, question.verdicts)),
        tuple(mistake for mistake in question.mistakes if not mistake.needs_reveal),
        stood_in=question.stood_in,
        clues=question.clues,
    )


def _conceal_verdict(verdict: Verdict) -> Verdict:
    if verdict.failure is None or not verdict.test.hidden:
        return verdict
    if verdict.failure.kind in _SAFE_WHEN_HIDDEN:
        return Verdict(verdict.test, Failure(verdict.failure.kind, verdict.failure.summary))
    if verdict.failure.kind is Kind.PARTIAL:
        failure = Failure(Kind.PARTIAL, "Your answer earned part of this hidden test's points.")
        return Verdict(verdict.test, failure, verdict.share)
    return Verdict(verdict.test, Failure(Kind.WRONG, "Your answer did not pass this hidden test."))


def format_points(points: Fraction) -> str:
    """Points as people write them: `2`, `1.5`, `0.4286`."""
    if points.denominator == 1:
        return str(points.numerator)
    return f"{float(points):.4f}".rstrip("0").rstrip(".")


def to_json(value: object) -> bytes:
    """Encode results, or any struct that holds points."""
    return msgspec.json.encode(value, enc_hook=str)


def from_json(data: bytes | str, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind, dec_hook=lambda _, text: _fraction(text))

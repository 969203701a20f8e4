"""What the store holds. These are saved as JSON, so a new field needs a default, and none may be renamed."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from fractions import Fraction
from functools import cached_property

from msgspec import Struct

from autograder.intake import Student as Student
from autograder.results import Question, Status

MARKS = "marks.csv"
EXTENSIONS = "extensions.csv"
ROSTER = "roster-in-use.csv"
TOTAL = ""  # as the question of a mark: the whole assignment

# The columns of grades.csv, either side of the questions.
LEADING_COLUMNS = ("student", "name", "status")
TRAILING_COLUMNS = ("raw", "by_hand", "late_penalty", "total", "possible", "days_late", "notes")


def question_columns(questions: Iterable[str]) -> dict[str, str]:
    """What grades.csv and marks.csv call each question: its id, unless another column has that name."""
    columns = {question: question for question in questions}
    for question, column in columns.items():
        if question.casefold() in LEADING_COLUMNS + TRAILING_COLUMNS:
            while column in columns:
                column += " (question)"
            columns[question] = column
    return columns


def instant(moment: datetime | None) -> float:
    """For sorting. A download's times either all name their zone, or none does."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else float("inf")


class Attempt(Struct, frozen=True):
    """One attempt as it was handed in."""

    digest: str  # of its files, or of the reason that it has none; results are kept under it
    source: str
    files: dict[str, str] = {}  # the digest of each, by path
    submitted: datetime | None = None
    marked_late: bool = False
    unreadable: str = ""
    set_aside: tuple[tuple[str, str], ...] = ()  # paths, with reasons
    flags: tuple[str, ...] = ()


class StudentRecord(Struct, frozen=True):
    """A student, with all that they ever handed in."""

    student: Student
    attempts: tuple[Attempt, ...] = ()  # oldest first
    replaced: tuple[Attempt, ...] = ()  # by a later download: kept, and no longer graded
    flags: tuple[str, ...] = ()
    dropped: bool = False  # by `--replace`


class Mark(Struct, frozen=True):
    """Points set by hand, or a comment alone."""

    question: str
    points: Fraction | None
    comment: str = ""


class ScoredAttempt(Struct, frozen=True):
    """An upload as the policy sees it."""

    upload: Attempt
    points: Fraction | None  # from the tests alone; None after a fault
    days_late: int | None = 0  # None if late by an unknown time
    refused: str = ""


class Grade(Struct, frozen=True):
    """A student's final grade: `total = raw + by_hand - late_penalty`. None is no grade, and never a zero."""

    student: Student
    status: Status
    points: dict[str, Fraction | None]  # by question, with marks set by hand
    raw: Fraction | None = None
    by_hand: Fraction = Fraction(0)
    late_penalty: Fraction = Fraction(0)
    total: Fraction | None = None
    why_blank: str = ""
    marks: tuple[Mark, ...] = ()
    attempts: tuple[ScoredAttempt, ...] = ()
    counted: int = 0  # an index into `attempts`
    due: datetime | None = None  # with any extension
    flags: tuple[str, ...] = ()  # for staff

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts[self.counted].upload if self.attempts else None

    @property
    def days_late(self) -> int | None:
        return self.attempts[self.counted].days_late if self.attempts else 0


class Receipt(Struct, frozen=True):
    """What the last download said of itself."""

    format: str = "folder"
    notices: tuple[str, ...] = ()
    set_aside: tuple[tuple[str, str], ...] = ()


class Scale(Struct, frozen=True):
    """How the tests' points make a total. Each question keeps its own."""

    points: Fraction | None = None  # what all the tests together are worth
    threshold: Fraction | None = None  # the share that earns everything; less earns nothing

    def apply(self, earned: Fraction, possible: Fraction) -> Fraction:
        share = earned / possible if possible else Fraction(0)
        if self.threshold is not None:
            return self.out_of(possible) if share >= self.threshold else Fraction(0)
        return earned if self.points is None else share * self.points

    def out_of(self, possible: Fraction) -> Fraction:
        return possible if self.points is None else self.points


class Run(Struct, frozen=True, dict=True):
    """What is true of the whole class, as of the last run that finished."""

    name: str
    title: str
    fingerprint: str
    questions: tuple[Question, ...]
    manual: dict[str, Fraction] = {}
    format: str = "folder"
    sandboxed: bool = True
    reveal: bool = False
    notices: tuple[str, ...] = ()
    set_aside: tuple[tuple[str, str], ...] = ()
    dated: bool = False  # the LMS says when some of the work was handed in
    adjustments: str = ""  # a digest of marks.csv and extensions.csv
    scale: Scale = Scale()

    @cached_property
    def worth(self) -> dict[str, Fraction]:
        """Each question's points, those marked by hand last."""
        return {question.id: question.possible for question in self.questions} | self.manual

    @cached_property
    def possible(self) -> Fraction:
        return self.scale.out_of(self._tested) + sum(self.manual.values())

    def total(self, points: Mapping[str, Fraction | None]) -> Fraction:
        """Of points by question, where None counts as nothing."""
        tested = Fraction(sum(points.get(question.id) or 0 for question in self.questions))
        return self.scale.apply(tested, self._tested) + sum(points.get(name) or 0 for name in self.manual)

    @cached_property
    def _tested(self) -> Fraction:
        return sum((question.possible for question in self.questions), Fraction(0))


class Gradebook(Struct, frozen=True):
    run: Run
    grades: tuple[Grade, ...]  # sorted by key

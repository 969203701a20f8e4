"""Attempts, marks and grades as plain data.

These are stored as JSON, so a new field needs a default, and no field may be renamed.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from enum import IntEnum
from fractions import Fraction
from functools import cached_property

from msgspec import Struct

from autograder.course.policy import Policy
from autograder.intake import Clock, Student
from autograder.results import Question, Status

MARKS = "marks.csv"
EXTENSIONS = "extensions.csv"
ROSTER = "roster-in-use.csv"
TOTAL = ""  # as the question of a mark: the whole assignment
EVERYONE = ""  # as the student of a mark: the whole class
ZERO = Fraction(0)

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


def instant(moment: datetime) -> float:
    """A time as a number to compare. One with no zone is taken for UTC."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def add_up(points: Iterable[Fraction | None]) -> Fraction:
    """The sum, with None as nothing. Whole points are added as integers, which is many times faster."""
    whole, rest = 0, ZERO
    for value in points:
        if value is None:
            continue
        numerator, denominator = value.as_integer_ratio()
        if denominator == 1:
            whole += numerator
        else:
            rest += value
    return Fraction(whole) if rest is ZERO else rest + whole


class Attempt(Struct, frozen=True, omit_defaults=True):
    """Files that were handed in together, and what the LMS said of them."""

    digest: str  # of its files, or of the reason that it has none; results are kept under it
    source: str  # where in the download it lay
    files: dict[str, str] = {}  # the digest of each, by path
    submitted: datetime | None = None
    marked_late: bool = False
    unreadable: str = ""
    set_aside: tuple[tuple[str, str], ...] = ()  # paths, with reasons
    flags: tuple[str, ...] = ()
    serial: int | None = None  # a number of the LMS's that grows with time
    clock: Clock | None = None  # set where `submitted` comes from a worksheet
    draft: bool = False
    unread_work: tuple[str, ...] = ()  # the paths set aside that may hold answers
    corrects: str = ""  # the digest of the attempt whose files these replace, and whose date they keep
    outdated: bool = False  # the worksheet that came with it showed a change after its zip was made


class Basis(Struct, frozen=True, omit_defaults=True):
    """What a mark was given to."""

    work: str = ""  # the digest of the attempt that counted; empty if there was none
    tested: Fraction | None = None  # the points that the tests gave it, for the question or in all
    answer: str = ""  # the digest of the answer to a question that is marked by hand

    def matches(self, present: "Basis") -> bool:
        if self.answer and self.answer == present.answer:
            return True
        return (self.work, self.tested) == (present.work, present.tested)


class Scope(IntEnum):
    """How many students a mark or an extension was given to. The narrower goes first."""

    CLASS = 0
    GROUP = 1
    OWN = 2


class RubricEntry(Struct, frozen=True):
    """One item of a rubric. Marks refer to it by `id`, so a change applies to all who have it."""

    id: str
    text: str
    points: Fraction


class Rubric(Struct, frozen=True):
    items: tuple[RubricEntry, ...] = ()
    deducts: bool = False  # marking starts from full marks, and not from 0
    removed: tuple[str, ...] = ()  # the ids of items that a marker took out


class Mark(Struct, frozen=True, omit_defaults=True):
    """A mark or a comment that is in effect for one student."""

    question: str
    points: Fraction | None  # in place of what the tests gave
    comment: str = ""
    change: Fraction = ZERO  # added to the points
    items: tuple[RubricEntry, ...] = ()
    author: str = ""
    time: datetime | None = None
    stale: bool = False  # the answer has changed since
    scope: Scope = Scope.OWN
    action: int = 0  # the number that undoes it


class ScoredAttempt(Struct, frozen=True):
    """An attempt as the policy sees it."""

    upload: Attempt
    points: Fraction | None  # from the tests alone; None after a fault
    days_late: int | None = 0  # None if late by an unknown time
    refused: str = ""


class Grade(Struct, frozen=True, omit_defaults=True):
    """A student's final grade: `total = raw + by_hand - late_penalty`. None is no grade, and never a zero."""

    student: Student
    status: Status
    points: dict[str, Fraction | None]  # by question, with marks set by hand
    raw: Fraction | None = None
    by_hand: Fraction = ZERO
    late_penalty: Fraction = ZERO
    total: Fraction | None = None
    why_blank: str = ""
    marks: tuple[Mark, ...] = ()
    attempts: tuple[ScoredAttempt, ...] = ()
    counted: int = 0  # an index into `attempts`
    due: datetime | None = None  # with any extension
    flags: tuple[str, ...] = ()  # for staff to look at; the total stands
    doubts: tuple[str, ...] = ()  # why the total is not settled; `export` leaves the student out
    tested: dict[str, Fraction] = {}  # by question, from the tests alone
    answers: dict[str, str] = {}  # a digest of each answer to be marked by hand that was found
    replaced: tuple[Attempt, ...] = ()  # versions that are kept, and are no attempts
    excused: bool = False
    notes: tuple[str, ...] = ()  # for the student, such as the slip days that they have left

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts[self.counted].upload if self.attempts else None

    @property
    def days_late(self) -> int | None:
        return self.attempts[self.counted].days_late if self.attempts else 0

    def basis(self, question: str) -> Basis:
        """What a mark for `question` would be given to now."""
        if self.attempt is None:
            return Basis()
        tested = self.raw if question == TOTAL else self.tested.get(question)
        return Basis(self.attempt.digest, tested, self.answers.get(question, ""))


class Scale(Struct, frozen=True):
    """How the tests' points make a total. Each question keeps its own."""

    points: Fraction | None = None  # what all the tests together are worth
    threshold: Fraction | None = None  # the share that earns everything; less earns nothing

    def apply(self, earned: Fraction, possible: Fraction) -> Fraction:
        if self.points is None and self.threshold is None:
            return earned
        share = earned / possible if possible else ZERO
        if self.threshold is not None:
            return self.out_of(possible) if share >= self.threshold else ZERO
        return share * self.out_of(possible)

    def out_of(self, possible: Fraction) -> Fraction:
        return possible if self.points is None else self.points


class Run(Struct, frozen=True, dict=True):
    """What is true of the whole class: the assignment as it was last graded, and what the downloads said."""

    name: str
    title: str
    fingerprint: str  # of all that results depend on; they are kept under it
    questions: tuple[Question, ...]
    manual: dict[str, Fraction] = {}
    format: str = "folder"
    sandboxed: bool = True
    reveal: bool = False
    notices: tuple[str, ...] = ()
    set_aside: tuple[tuple[str, str], ...] = ()
    dated: bool = False  # the LMS says when some of the work was handed in
    scale: Scale = Scale()
    policy: Policy | None = None  # None in a store of format 1, until it is graded again
    prompts: dict[str, str] = {}  # Markdown, for the questions in `manual`
    rubrics: dict[str, Rubric] = {}

    @cached_property
    def worth(self) -> dict[str, Fraction]:
        """Each question's points, those marked by hand last."""
        return {question.id: question.possible for question in self.questions} | self.manual

    @cached_property
    def possible(self) -> Fraction:
        return self.total(self.worth)

    def total(self, points: Mapping[str, Fraction | None]) -> Fraction:
        """The total of points given by question, where None counts as nothing."""
        tested = self.scale.apply(add_up([points.get(q.id) for q in self.questions]), self._tested)
        return add_up([tested, *map(points.get, self.manual)]) if self.manual else tested

    @cached_property
    def _tested(self) -> Fraction:
        return add_up(question.possible for question in self.questions)


class Gradebook(Struct, frozen=True):
    run: Run
    grades: tuple[Grade, ...]  # sorted by key

"""The kinds of fact that the store holds. Facts are only ever added, and grades are computed from them.

A fact is stored as JSON under the name of its class. So a class may be added, or a field with a default,
and neither may be renamed.
"""

from datetime import datetime
from fractions import Fraction

from msgspec import Struct

from autograder.gradebook.records import ZERO, Attempt, Basis, Rubric, Run, Scope
from autograder.intake import Student, WorksheetRow

SHEET = "sheet"  # the origin of what marks.csv and extensions.csv say
LMS = "lms"
TERM = "term"


class Fact(Struct, frozen=True, omit_defaults=True):
    pass


class Entry(Struct, frozen=True):
    """A fact, with who added it and when."""

    id: int
    action: int  # shared by facts that were added together, and are undone together
    author: str
    time: datetime
    fact: Fact


class Undo(Fact, frozen=True):
    action: int


class AssignmentGraded(Fact, frozen=True):
    """The tests, points and policy that hold from here on."""

    run: Run


class Reveal(Fact, frozen=True):
    shown: bool


class RubricEdit(Fact, frozen=True):
    question: str
    rubric: Rubric


class Listed(Struct, frozen=True, omit_defaults=True):
    """A student in one download, or in the roster that came with it."""

    student: Student
    attempts: tuple[Attempt, ...] = ()  # oldest first
    flags: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    group_work: bool = False
    row: WorksheetRow | None = None


class Received(Fact, frozen=True):
    """A download, as it was read."""

    name: str
    format: str
    students: tuple[Listed, ...]
    notices: tuple[str, ...] = ()
    set_aside: tuple[tuple[str, str], ...] = ()
    one_file: bool = False  # one student's work given alone, as a correction is
    replaces: bool = False  # no earlier download counts
    retired: bool = False  # its files had been replaced in a store of format 1
    is_decision: bool = False  # staff gave it to a student by name, and may undo that
    only_changes: bool = False  # it lists just those who differ from the download before it

    @property
    def works(self) -> set[tuple[str, str]]:
        """The source and the digest of each attempt."""
        return {(attempt.source, attempt.digest) for listed in self.students for attempt in listed.attempts}


class ReceivedAgain(Fact, frozen=True):
    """The last download was given again, which shows that nothing new had come by then."""

    action: int


class Withdrawn(Fact, frozen=True):
    actions: tuple[int, ...]  # each time that the download was given
    name: str


class WorkGiven(Fact, frozen=True):
    """These files, each a source and a digest, are that student's."""

    works: tuple[tuple[str, str], ...]
    student: str


class WorksheetZone(Fact, frozen=True):
    name: str


class StudentFact(Fact, frozen=True):
    """A fact about one student, by the key that they had at the time, or about `EVERYONE`."""

    student: str


class MarkGiven(StudentFact, frozen=True):
    """Takes the place of the last mark with the same question, origin and scope. An empty one clears it."""

    question: str
    origin: str
    scope: Scope = Scope.OWN
    points: Fraction | None = None
    change: Fraction | None = None
    items: tuple[str, ...] | None = None  # ids in the rubric; None if it was not marked by the rubric
    comment: str = ""
    basis: Basis = Basis()

    @property
    def has_value(self) -> bool:
        return self.points is not None or self.change is not None or self.items is not None


class PointsAdded(StudentFact, frozen=True):
    """Unlike marks, these add up."""

    question: str
    change: Fraction = ZERO
    comment: str = ""
    basis: Basis = Basis()


class MarkConfirmed(StudentFact, frozen=True):
    """The marks so far for this question hold for this answer too."""

    question: str
    basis: Basis


class Terms(Struct, frozen=True, omit_defaults=True):
    """A student's own due date and limit of attempts."""

    due: datetime | None = None
    days: float | None = None  # added to the due date
    attempts: int | None = None
    excused: bool = False
    note: str = ""  # for the student


class TermsGiven(StudentFact, frozen=True):
    """Takes the place of the last terms with the same origin and scope."""

    origin: str
    scope: Scope
    terms: Terms


class AttemptChosen(StudentFact, frozen=True):
    digest: str
    source: str


class HandedIn(StudentFact, frozen=True):
    digest: str
    time: datetime


class Settled(StudentFact, frozen=True):
    """Staff have dealt with these flags and doubts, for as long as this work counts."""

    work: str
    texts: tuple[str, ...]


class RegradeRequested(StudentFact, frozen=True):
    question: str
    text: str


KINDS: dict[str, type[Fact]] = {
    kind.__name__: kind for kind in (*Fact.__subclasses__(), *StudentFact.__subclasses__())
}

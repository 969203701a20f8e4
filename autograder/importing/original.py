"""An assignment as another tool had it, in terms that otter's and nbgrader's formats share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple


@dataclass(eq=False)
class MasterCell:
    """A cell that stays in the notebook."""

    number: int  # in the original
    kind: str
    source: str
    attachments: Mapping[str, Any] = field(default_factory=dict)
    is_answer: bool = False  # students write in it
    is_locked: bool = False  # the other tool put the staff's text back before grading


class SavedOutput(NamedTuple):
    """What a test cell showed when the notebook was saved. Otter expects the same of students."""

    printed: str
    result: str | None


@dataclass(eq=False)
class CheckingCode:
    """A test cell, or the part of one that students saw."""

    number: int
    source: str
    saved: SavedOutput | None = None  # None if only an exception fails it
    scored_out_of: Fraction | None = None  # nbgrader takes a number at the cell's end as its score


@dataclass(eq=False)
class OriginalTest:
    """Passes if all of its code does."""

    code: list[CheckingCode]
    points: Fraction
    hidden: bool
    hint: str = ""
    is_preview: bool = False  # the visible part of a hidden test, which holds the points


@dataclass(eq=False)
class OriginalQuestion:
    """It stands among the cells where its `check` goes."""

    id: str
    number: int
    tests: list[OriginalTest] = field(default_factory=list)
    manual_points: Fraction | None = None  # None unless a person marks it


@dataclass
class Original:
    tool: str
    items: list[MasterCell | OriginalQuestion] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # that its settings hand out
    staff_files: list[str] = field(default_factory=list)  # that its settings keep from students
    student_files: list[str] = field(default_factory=list)  # that students write themselves
    seed: int | None = None  # set before each cell in grading
    notes: list[tuple[int, str]] = field(default_factory=list)  # for the author, by cell; 0 is no cell

    @property
    def cells(self) -> list[MasterCell]:
        return [item for item in self.items if isinstance(item, MasterCell)]

    @property
    def questions(self) -> list[OriginalQuestion]:
        return [item for item in self.items if isinstance(item, OriginalQuestion)]

    def checking_code(self) -> Iterator[CheckingCode]:
        return (code for question in self.questions for test in question.tests for code in test.code)

    def rewrite(self, change: Callable[[str], str], *, prose: bool) -> None:
        """Changes the text of every test and code cell, and with `prose` of the other cells too."""
        for cell in self.cells:
            cell.source = change(cell.source) if prose or cell.kind == "code" else cell.source
        for code in self.checking_code():
            code.source = change(code.source)

    def note(self, cell: int, text: str) -> None:
        if (cell, text) not in self.notes:
            self.notes.append((cell, text))

    def add_question(self, question: OriginalQuestion) -> None:
        wanted, taken = question.id, {each.id for each in self.questions}
        copies = (f"{wanted}_{n}" for n in range(2, len(taken) + 3))
        question.id = next(each for each in (wanted, *copies) if each not in taken)
        if question.id != wanted:
            self.note(question.number, f"Two questions are named {wanted}. This one is now {question.id}.")
        self.items.append(question)


def as_points(value: object) -> Fraction:
    """Raises `ValueError` unless it is a number of points."""
    if isinstance(value, bool) or not 0 <= (number := float(str(value))) < 1e6:
        raise ValueError(f"{value!r} is not a number of points")
    return Fraction(number).limit_denominator(10_000)

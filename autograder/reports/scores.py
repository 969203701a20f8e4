"""The class's scores, as `grade` prints them. Plain lines, since a laid-out table of thousands is slow."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from textwrap import shorten

from rich.cells import cell_len

from autograder.gradebook.records import Grade, Gradebook, add_up
from autograder.reports.overview import totals
from autograder.reports.wording import count, lateness, points

MOST_REASONS = 10


def score_lines(book: Gradebook) -> Iterator[str]:
    """Questions are numbered, and named below the table, so that a row fits a terminal."""
    worth = book.run.worth
    rows = [["student", *(f"Q{number}" for number in range(1, len(worth) + 1)), "total", "status"]]
    for grade in book.grades:
        figures = [_figure(value) for value in [*grade.points.values(), grade.total]]
        rows.append([grade.student.key, *figures, _status(grade)])
    rows.append(["possible", *map(_figure, [*worth.values(), book.run.possible]), ""])
    widths = [min(40, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    for student, *figures, status in rows:
        cells = [figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=False)]
        yield "  ".join([student + " " * (widths[0] - cell_len(student)), *cells, status]).rstrip()
    yield ""
    yield ", ".join(f"Q{number} {question}" for number, question in enumerate(worth, 1))
    if scores := totals(book.grades):
        mean = points(round(add_up(scores) / len(scores), 2))
        yield f"{count(len(scores), 'grade')}, mean {mean} of {points(book.run.possible)}"


def move_lines(moved: Sequence[tuple[Grade, Grade]]) -> Iterator[str]:
    if moved:
        yield f"\n{count(len(moved), 'score')} changed since the last run:"
    for old, new in moved:
        questions = [question for question, value in new.points.items() if old.points.get(question) != value]
        causes = ", ".join(questions + ["late penalty"] * (old.late_penalty != new.late_penalty))
        change = f"{points(old.total) or 'no grade'} -> {points(new.total) or 'no grade'}"
        if old.total is None and new.total is None:
            change = "still no total"
        yield f"  {new.student.key}: {change}" + (f" ({causes})" if causes else "")


def attention_lines(attention: Sequence[tuple[str, list[str]]]) -> Iterator[str]:
    if attention:
        yield "\nNeeds a look:"
    for reason, keys in attention[:MOST_REASONS]:
        who = ", ".join(keys) if len(keys) <= 3 else count(len(keys), "student")
        yield f"  {who}: {shorten(reason, 300, placeholder=' ...')}"
    if len(attention) > MOST_REASONS:
        yield f"  and {len(attention) - MOST_REASONS} more, in the report"


def _figure(value: Fraction | None) -> str:
    if value is None:
        return "-"
    return str(value.numerator) if value.denominator == 1 else points(round(value, 2))


def _status(grade: Grade) -> str:
    penalty = f"penalty {points(grade.late_penalty)}" if grade.late_penalty else ""
    by_hand = "set by hand" if any(mark.points is not None or mark.change for mark in grade.marks) else ""
    return ", ".join(
        filter(
            None, [grade.status, lateness(grade.days_late), penalty, by_hand, "in doubt" * bool(grade.doubts)]
        )
    )

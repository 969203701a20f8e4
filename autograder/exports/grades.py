"""Puts final grades into one column of an LMS's gradebook."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from autograder.errors import InputError
from autograder.exports.rows import StudentRow
from autograder.exports.sheets import Column, canvas_file, layout_of
from autograder.gradebook.records import Run
from autograder.intake import values
from autograder.intake.lms import canvas, moodle
from autograder.intake.roster import Enrolment, Roster
from autograder.intake.tables import heading


@dataclass(frozen=True)
class Options:
    column: str | None = None
    scale: bool | None = None  # None refuses a column that is out of another total than the assignment
    missing_zero: bool = False
    individually: bool = False  # Canvas is set to grade each member of a group apart
    encoding: str = ""


@dataclass
class GradeFile:
    name: str = ""
    content: bytes = b""
    column: str = ""
    count: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)  # who, and why
    replaced: list[tuple[str, str]] = field(default_factory=list)  # who, and what with what
    zeros: list[str] = field(default_factory=list)  # given by --missing-zero
    notes: list[str] = field(default_factory=list)


def fill_in(run: Run, sheet: Roster, rows: Sequence[StudentRow], options: Options) -> GradeFile:
    layout = layout_of(sheet)
    column = _choose(layout.columns(sheet.table), run, sheet, options.column)
    file = GradeFile(column=column.title)
    factor = _factor(column, run.possible, options.scale, file)
    filled = []
    for row in rows:
        if not row.person:
            file.left_out.append((row.label, row.held))
            continue
        before = sheet.table.text(row.person.row, column.position)
        if row.grade and row.has_work:
            total = None if row.grade.total is None else row.grade.total * factor
            why_blank = row.grade.why_blank
        else:
            total = Fraction(0) if options.missing_zero and not before else None
            is_waiting = before and _number(before) is None  # such as Blackboard's "Needs Grading"
            why_blank = (
                f"no work here, but {sheet.lms} says {before!r}" if is_waiting else "nothing handed in"
            )
        if reason := _protection(sheet, row.person, before) or row.held:
            file.left_out.append((row.label, reason))
        elif total is None:
            file.left_out.append((row.label, why_blank))
        elif sheet.lms == moodle.LMS and column.possible is not None and total > column.possible:
            file.left_out.append((row.label, "above the maximum, which Moodle does not import"))
        else:
            filled.append((row.person, _decimal(total)))
            if not row.has_work:
                file.zeros.append(row.label)
            if (old := _number(before)) is not None and _decimal(old) != _decimal(total):
                file.replaced.append((row.label, f"{_decimal(old)} becomes {_decimal(total)}"))
    suffix, file.content = layout.write(sheet.table, column, filled)
    file.name, file.count = f"{sheet.lms.lower()}-grades{suffix}", len(filled)
    return file


def for_canvas(run: Run, rows: Sequence[StudentRow], options: Options) -> GradeFile:
    """Canvas alone can do without its export, as its download holds the ids that its import goes by."""
    if options.scale or options.missing_zero:
        raise InputError("--scale and --missing-zero need the gradebook that Canvas exports.")
    file = GradeFile("canvas-grades.csv", column=options.column or run.title)
    filled = []
    for row in rows:
        assert row.grade
        student, total = row.grade.student, row.grade.total
        lms, _, user = student.account.partition(":")
        if row.held or total is None or lms != canvas.LMS:
            file.left_out.append((row.label, row.held or row.grade.why_blank or "has no Canvas id"))
        else:
            filled.append((student.name, user, "", _decimal(total)))
    file.content, file.count = canvas_file(file.column, filled), len(filled)
    file.notes.append(
        f"Canvas looks for an assignment called exactly {file.column!r}, which should be out of "
        f"{_decimal(run.possible)}. Give its export too, to check that and to spare the excused."
    )
    return file


def _choose(columns: list[Column], run: Run, sheet: Roster, wanted: str | None) -> Column:
    table = sheet.table
    titles = [wanted] if wanted else [run.title, run.name]
    found = [c for c in columns if wanted in (c.title, table.header[c.position].strip())] or [
        c for c in columns if heading(c.title) in map(heading, titles)
    ]
    if not found and not wanted and len(columns) == 1:
        # A lone column under another title may be last week's. Moodle's worksheet is one assignment's anyway.
        is_empty = all(_number(table.text(p.row, columns[0].position)) is None for p in sheet.people)
        found = columns if is_empty or sheet.lms == moodle.LMS else []
    if not columns:
        raise InputError(
            f"{table.path} has no column of points. Create one in {sheet.lms}, and export again."
        )
    if len(found) != 1:
        problem = f"has {f'{len(found)} columns' if found else 'no column'} called {titles[0]!r}"
        choices = "".join(
            f"\n  {table.header[c.position].strip() if found else c.title}" for c in found or columns
        )
        raise InputError(f"{table.path} {problem}. Name one of these with --column:{choices}")
    if found[0].objection:
        raise InputError(f"{found[0].title!r} cannot take points: {found[0].objection} in {sheet.lms}.")
    return found[0]


def _factor(column: Column, possible: Fraction, scale: bool | None, file: GradeFile) -> Fraction:
    if column.possible is None:
        if scale:
            raise InputError(
                f"The gradebook does not say what {column.title!r} is out of, so --scale cannot work."
            )
        file.notes.append(
            f"Check that {column.title!r} is out of {_decimal(possible)}: the file does not say."
        )
    if column.possible is None or scale is False or _decimal(column.possible) == _decimal(possible):
        return Fraction(1)
    if not scale or not possible:
        raise InputError(
            f"{column.title!r} is out of {_decimal(column.possible)}, but the assignment is out of "
            f"{_decimal(possible)}. Add --scale to convert, or --no-scale to send the points as they are."
        )
    file.notes.append(f"Grades are scaled from {_decimal(possible)} to {_decimal(column.possible)} points.")
    return column.possible / possible


def _protection(sheet: Roster, person: Enrolment, before: str) -> str:
    if heading(before) in ("ex", "excused", "exempt", "exempted"):
        return "excused"
    if sheet.lms == canvas.LMS and heading(before) == "na":
        return "not assigned to them, or graded anonymously"
    if sheet.lms == moodle.LMS:
        changeable = sheet.table.text(person.row, sheet.table.column("Grade can be changed"))
        return "their grade is locked" if changeable.lower() == "no" else ""
    return ""


def _number(text: str) -> Fraction | None:
    try:
        return values.number(text, ",") if "." not in text else values.number(text, ".")
    except ValueError:
        return None


def rounded(points: Fraction) -> float:
    """To the two places that gradebooks keep, with a half going to the student."""
    return math.floor(points * 100 + Fraction(1, 2)) / 100


def _decimal(points: Fraction) -> str:
    return f"{rounded(points):.2f}".rstrip("0").rstrip(".")

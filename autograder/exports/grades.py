"""Puts final grades into one column of an LMS's gradebook."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

from autograder.errors import InputError
from autograder.exports.sheets import Column, canvas_file, layout_of
from autograder.gradebook.records import Grade, Gradebook
from autograder.intake import values
from autograder.intake.lms import canvas, moodle
from autograder.intake.matching import Matches, match
from autograder.intake.names import could_be
from autograder.intake.roster import Enrolment, Roster
from autograder.intake.tables import heading
from autograder.results import Status


@dataclass(frozen=True)
class Options:
    column: str | None = None
    scale: bool | None = None  # None refuses a column that is out of another total than the assignment
    missing_zero: bool = False


@dataclass
class GradeFile:
    name: str = ""
    content: bytes = b""
    column: str = ""
    count: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)  # who, and why
    replaced: list[tuple[str, str]] = field(default_factory=list)  # who, and what with what
    zeros: list[str] = field(default_factory=list)  # given by --missing-zero
    unmatched: set[str] = field(default_factory=set)  # the keys of those who have no row
    notes: list[str] = field(default_factory=list)


def fill_in(book: Gradebook, sheet: Roster, options: Options) -> GradeFile:
    layout = layout_of(sheet)
    column = _choose(layout.columns(sheet.table), book, sheet, options.column)
    file = GradeFile(column=column.title)
    factor = _factor(column, book.run.possible, options.scale, file)
    grades = _place(book, sheet, file, options)
    filled = []
    for number, person in enumerate(sheet.people):
        before = sheet.table.text(person.row, column.position)
        grade = grades.get(number)
        who = grade.student.key if grade else person.name or next(iter(person.ids), person.account)
        if grade is None:
            total = Fraction(0) if options.missing_zero and not before else None
        else:
            total = None if grade.total is None else grade.total * factor
        if reason := _protection(sheet, person, before):
            file.left_out.append((who, reason))
        elif total is None:
            file.left_out.append((who, grade.why_blank if grade else "nothing handed in"))
        elif sheet.lms == moodle.LMS and column.possible is not None and total > column.possible:
            file.left_out.append((who, "above the maximum, which Moodle does not import"))
        else:
            filled.append((person, _decimal(total)))
            if grade is None:
                file.zeros.append(who)
            if (old := _number(before)) is not None and _decimal(old) != _decimal(total):
                file.replaced.append((who, f"{_decimal(old)} becomes {_decimal(total)}"))
    suffix, file.content = layout.write(sheet.table, column, filled)
    file.name, file.count = f"{sheet.lms.lower()}-grades{suffix}", len(filled)
    return file


def for_canvas(book: Gradebook, options: Options) -> GradeFile:
    """Canvas alone can do without its export, as its download holds the ids that its import goes by."""
    if options.scale or options.missing_zero:
        raise InputError("--scale and --missing-zero need the gradebook that Canvas exports.")
    file = GradeFile("canvas-grades.csv", column=options.column or book.run.title)
    rows = []
    for grade in book.grades:
        lms, _, user = grade.student.account.partition(":")
        if grade.total is None or lms != canvas.LMS:
            file.left_out.append((grade.student.key, grade.why_blank or "has no Canvas id"))
        else:
            rows.append((grade.student.name, user, "", _decimal(grade.total)))
    file.content, file.count = canvas_file(file.column, rows), len(rows)
    file.notes.append(
        f"Canvas looks for an assignment called exactly {file.column!r}, which should be out of "
        f"{_decimal(book.run.possible)}. Give its export too, to check that and to spare the excused."
    )
    return file


def _choose(columns: list[Column], book: Gradebook, sheet: Roster, wanted: str | None) -> Column:
    table = sheet.table
    titles = [wanted] if wanted else [book.run.title, book.run.name]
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


def _place(book: Gradebook, sheet: Roster, file: GradeFile, options: Options) -> dict[int, Grade]:
    """The grade of each of the sheet's people who has work or a mark."""
    grades = [g for g in book.grades if g.status is not Status.MISSING or g.total is not None or g.marks]
    matches = match([grade.student for grade in grades], sheet)
    for number, grade in enumerate(grades):
        if rivals := matches.doubtful.get(number):
            doubt = "fits several rows" if len(rivals) > 1 else "fits the same row as another submission"
            file.left_out.append((grade.student.key, f"{doubt} of the gradebook"))
        elif number not in matches.sure:
            file.left_out.append((grade.student.key, "not in the gradebook"))
    file.unmatched = {key for key, _ in file.left_out}
    if grades and not matches.sure:
        raise InputError(
            f"None of the students is matched to a row of {sheet.table.path}. Check that it is this class's "
            "(in Moodle, this assignment's), or grade again with a --roster that has names and its ids."
        )
    if options.missing_zero:
        for number, grade in enumerate(grades):
            if doubt := _doubt_about_owner(grade, number, matches, sheet):
                raise InputError(
                    f"--missing-zero could give a zero to whoever handed in {grade.student.key}, which "
                    f"{doubt}. Settle that first, or set the zeros in {sheet.lms}."
                )
    return {person: grades[number] for number, person in matches.sure.items()}


def _doubt_about_owner(grade: Grade, number: int, matches: Matches, sheet: Roster) -> str:
    who = grade.student
    from_canvas = bool(who.return_path) and who.account.partition(":")[0] == sheet.lms == canvas.LMS
    if number not in matches.sure:
        # An id that Canvas's own gradebook lacks is the test student's, or that of someone who has left.
        return "" if from_canvas and number not in matches.doubtful else "is matched to no row"
    name = sheet.people[matches.sure[number]].name
    if from_canvas and not who.group and not could_be(who.key.rpartition("_")[0], name):
        return f"has the id of {name} and another name, as a group's work does"
    return ""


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


def _decimal(points: Fraction) -> str:
    """To the two places that gradebooks keep, with a half going to the student."""
    return f"{math.floor(points * 100 + Fraction(1, 2)) / 100:.2f}".rstrip("0").rstrip(".")

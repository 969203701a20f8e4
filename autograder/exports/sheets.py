"""Each LMS's gradebook file: which of its columns take grades, and the least that its import needs.

An import changes every cell that it is given, and a blank can erase a grade. So a file holds one column of
grades, and rows for the graded alone.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from autograder.errors import InputError
from autograder.intake import values
from autograder.intake.lms import blackboard, brightspace, canvas, moodle
from autograder.intake.roster import (
    FIRST_NAMES,
    LAST_NAMES,
    USERNAMES,
    Enrolment,
    Roster,
    first_column,
)
from autograder.intake.tables import Table, heading
from autograder.intake.worksheet import modified_columns

Filled = Sequence[tuple[Enrolment, str]]  # with the grade, written with a decimal point


@dataclass(frozen=True)
class Column:
    position: int
    title: str
    possible: Fraction | None  # None if the file does not say
    objection: str = ""  # why it cannot take points


@dataclass(frozen=True)
class SheetFormat:
    columns: Callable[[Table], list[Column]]
    write: Callable[[Table, Column, Filled], tuple[str, bytes]]  # gives the file's suffix and content


def layout_of(sheet: Roster) -> SheetFormat:
    if not sheet.lms:
        raise InputError(
            f"{sheet.table.path} is not a gradebook from Canvas, Blackboard or Brightspace, "
            "nor a grading worksheet from Moodle. Export one there, and give it here unedited."
        )
    return _LAYOUTS[sheet.lms]


def canvas_file(title: str, students: Iterable[tuple[str, str, str, str]]) -> bytes:
    """From each student's name, id, section and grade."""
    # Canvas drops a column with these words in its title, though it finds the assignment by its id.
    title = re.sub(
        r"(Current|Final|Override) (Score|Points|Grade)(?=.* \(\d+\)$)", lambda m: m[0].lower(), title
    )
    # No "Points Possible" row: an import would set the assignment's points from it.
    return _csv([("Student", "ID", "Section", title), *students]).encode()


def _canvas_columns(table: Table) -> list[Column]:
    rows = (row for row in table.rows[:5] if "pointspossible" in map(heading, row.cells))
    points = next(rows, None)
    return [
        Column(position, found[1], table.number(points, position) if points else None)
        for position, found in _headed(table, r"(.*) \(\d+\)")
        if not (points and heading(table.text(points, position)) == "readonly")
    ]


def _canvas_write(table: Table, column: Column, filled: Filled) -> tuple[str, bytes]:
    section = table.column("Section")
    rows = ((p.name, p.account.partition(":")[2], table.text(p.row, section), grade) for p, grade in filled)
    return ".csv", canvas_file(table.header[column.position].strip(), rows)


def _moodle_columns(table: Table) -> list[Column]:
    position = table.column("Grade", "Bewertung", "Note", "Calificación", "Cijfer")
    if position is None:
        return [Column(at, cell.strip(), _moodle_maximum(table, at)) for at, cell in enumerate(table.header)]
    possible = _moodle_maximum(table, position)
    scale = "" if possible is not None or not table.columns("Scale", "Skala") else "it is graded on a scale"
    return [Column(position, table.header[position].strip(), possible, scale)]


def _moodle_maximum(table: Table, grade: int) -> Fraction | None:
    [position, *_] = *table.columns("Maximum Grade"), min(grade + 1, len(table.header) - 1)
    for row in table.rows:
        with suppress(ValueError):
            return values.number(table.text(row, position)) if position != grade else None
    return None


def _moodle_write(table: Table, column: Column, filled: Filled) -> tuple[str, bytes]:
    identifier = first_column(table)
    # Moodle compares the last of these with its own time, to spare a grade that has changed since the export.
    kept = [identifier, column.position, modified_columns(table)[-1]]
    english = {heading(name): name for name in ("Identifier", "Grade", "Last modified (grade)")}
    header = [english.get(heading(table.header[at]), table.header[at].strip()) for at in kept]
    rows = [(table.text(p.row, kept[0]), grade, table.text(p.row, kept[2]), p.name) for p, grade in filled]
    return ".csv", _csv([(*header, "Full name"), *rows]).encode()


def _blackboard_columns(table: Table) -> list[Column]:
    columns = []
    for position, found in _headed(table, r"(.*?)\s*\[([^\[\]]*)\]\s*\|\d+"):
        shown = re.search(r"(?i)percentage|letter|text|complete", found[2])
        objection = f"it is shown as {shown[0].lower()}, not as a score" if shown else ""
        if "up to" in found[2].lower():
            objection = "it is calculated from other columns"
        columns.append(Column(position, found[1], _first_number(found[2]), objection))
    return columns


def _blackboard_write(table: Table, column: Column, filled: Filled) -> tuple[str, bytes]:
    kept = [table.column(*names) for names in (LAST_NAMES, FIRST_NAMES, USERNAMES, ["Student ID"])]
    positions = [position for position in kept if position is not None]
    rows = [[table.header[position].strip() for position in (*positions, column.position)]]
    rows += [[*(table.text(p.row, at) for at in positions), grade] for p, grade in _localised(table, filled)]
    if table.separator == "\t":
        return ".xls", _csv(rows, "\t", csv.QUOTE_ALL).encode("utf-16")
    return ".csv", _csv(rows, ",", csv.QUOTE_ALL).encode("utf-8-sig")


def _brightspace_columns(table: Table) -> list[Column]:
    return [
        Column(position, found[1], _first_number(found[2] or ""))
        for position, found in _headed(table, r"(?i)(.*) Points Grade(?: <(?:.*?Max ?Points:(\S+))?.*>)?")
    ]


def _brightspace_write(table: Table, column: Column, filled: Filled) -> tuple[str, bytes]:
    keys = {name: at for name in ("OrgDefinedId", "Username") if (at := table.column(name)) is not None}
    if not keys:
        raise InputError(f"{table.path} has neither OrgDefinedId nor Username. Export it again with both.")
    rows = [[*keys, table.header[column.position].strip(), "End-of-Line Indicator"]]
    rows += [[*(table.text(p.row, at) for at in keys.values()), g, "#"] for p, g in _localised(table, filled)]
    return ".csv", _csv(rows).encode()


_LAYOUTS = {
    canvas.LMS: SheetFormat(_canvas_columns, _canvas_write),
    moodle.LMS: SheetFormat(_moodle_columns, _moodle_write),
    blackboard.LMS: SheetFormat(_blackboard_columns, _blackboard_write),
    brightspace.LMS: SheetFormat(_brightspace_columns, _brightspace_write),
}


def _headed(table: Table, pattern: str) -> list[tuple[int, re.Match[str]]]:
    matches = ((position, re.fullmatch(pattern, cell.strip())) for position, cell in enumerate(table.header))
    return [(position, found) for position, found in matches if found]


def _first_number(text: str) -> Fraction | None:
    found = re.search(r"\d+(?:[.,]\d+)*", text)
    try:
        return values.number(found[0], ".") if found else None
    except ValueError:
        return None


def _localised(table: Table, filled: Filled) -> Filled:
    """With the decimal mark of the LMS's own headings, which a spreadsheet leaves alone when it saves."""
    uses_commas = any(re.search(r"(?:\[[^\]]*|MaxPoints:)\d+,\d{1,2}\b", cell) for cell in table.header)
    if table.separator != ";":  # then it is as the LMS wrote it, and its grades show the mark too
        texts = (cell for row in table.rows for cell in row.cells)
        uses_commas |= values.decimal_mark(texts, "") == ","
    return [(person, grade.replace(".", ",")) for person, grade in filled] if uses_commas else filled


def _csv(
    rows: Iterable[Sequence[str]], separator: str = ",", quoting: Literal[0, 1] = csv.QUOTE_MINIMAL
) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows(map(values.inert, row) for row in rows)
    return text.getvalue()

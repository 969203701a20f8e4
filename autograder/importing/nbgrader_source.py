"""Reads an nbgrader source notebook. Each graded cell becomes a question, named by its `grade_id`."""

import re
from fractions import Fraction
from pathlib import Path

from autograder.errors import InputError
from autograder.importing.original import (
    CheckingCode,
    MasterCell,
    Original,
    OriginalQuestion,
    OriginalTest,
    as_points,
)
from autograder.submission.notebook import Cell, field

AUTOTEST = "_autotest"  # stands for "has the value that the solution gives", until the solution has run

_HIDDEN_EDGE = re.compile(r"#.*\b(BEGIN|END) +HIDDEN +TESTS?\b", re.IGNORECASE)
_AUTOTEST_LINE = re.compile(r"(\s*)#+ *(HASHED +)?AUTOTEST\b(.*)")


def is_nbgrader(cells: list[Cell]) -> bool:
    flags = (field(cell.metadata, dict, "nbgrader") for cell in cells)
    return any(each.get("grade") or each.get("solution") or each.get("task") for each in flags)


def read_nbgrader(path: Path, cells: list[Cell]) -> Original:
    original = Original("nbgrader")
    for cell in cells:
        try:
            _read(cell, original)
        except ValueError as error:
            raise InputError(f"{path}, cell {cell.number}: {error}") from None
    return original


def _read(cell: Cell, original: Original) -> None:
    flags = field(cell.metadata, dict, "nbgrader")
    is_answer = bool(flags.get("solution"))
    is_test = flags.get("grade") and not is_answer and cell.kind == "code"
    if not is_test:
        shown, whole = _split_hidden(cell.source) if cell.kind == "code" else (cell.source, cell.source)
        if shown != whole:
            original.note(
                cell.number, "Its hidden tests are left out: the cell is no test, and has no points."
            )
        is_locked = bool(flags.get("locked")) and not is_answer
        original.items.append(
            MasterCell(cell.number, cell.kind, shown, cell.attachments, is_answer, is_locked)
        )
    if flags.get("grade") or flags.get("task"):
        points = as_points(flags.get("points") or 0)
        name = " ".join(str(flags.get("grade_id") or "").split()) or f"cell-{cell.number}"
        if is_test:
            original.add_question(OriginalQuestion(name, cell.number, _tests(cell, points)))
        else:
            original.add_question(OriginalQuestion(name, cell.number, manual_points=points))


def _tests(cell: Cell, points: Fraction) -> list[OriginalTest]:
    """Visible and hidden lines earn the points together, so only the whole cell can hold them."""
    shown, whole = _split_hidden(cell.source)
    test = OriginalTest([CheckingCode(cell.number, whole, scored_out_of=points)], points, shown != whole)
    preview = OriginalTest([CheckingCode(cell.number, shown)], Fraction(0), False, is_preview=True)
    return [preview, test] if test.hidden else [test]


def _split_hidden(source: str) -> tuple[str, str]:
    """What students saw of a cell, and all of it."""
    shown, whole, is_hidden = [], [], False
    for line in source.split("\n"):
        if edge := _HIDDEN_EDGE.search(line):
            if is_hidden == (edge[1].upper() == "BEGIN"):
                raise ValueError("BEGIN HIDDEN TESTS and END HIDDEN TESTS do not pair up.")
            is_hidden = not is_hidden
            continue
        lines, is_hashed = [line], False
        if found := _AUTOTEST_LINE.match(line):
            values = filter(None, map(str.strip, found[3].split(";")))
            lines, is_hashed = [f"{found[1]}{AUTOTEST}({value})" for value in values], bool(found[2])
        whole += lines
        shown += [] if is_hidden or is_hashed else lines
    if is_hidden:
        raise ValueError("BEGIN HIDDEN TESTS has no END HIDDEN TESTS below it.")
    return "\n".join(shown), "\n".join(whole)

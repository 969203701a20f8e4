"""Whole submissions and references, as cells to show."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from autograder.authoring.known_mistake import cells_of
from autograder.course import Assignment
from autograder.course.reference_code import code_paths
from autograder.desk.anonymity import without_signature
from autograder.errors import Unreadable
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Grade
from autograder.submission.answer_cells import answer_label
from autograder.submission.code import is_code
from autograder.submission.notebook import Cell, field, read_notebook
from autograder.text import source_text

_MOST_CELLS = 500
_LONGEST = 50_000  # characters of one cell
_LONGEST_OUTPUT = 2_000
_BASE_64 = re.compile(r"[A-Za-z0-9+/=\s]{1,3000000}")


class ShownCell(NamedTuple):
    kind: str
    source: str
    saved_text: str = ""  # outputs as the file holds them, which a student can have written by hand
    saved_pictures: tuple[str, ...] = ()  # PNG files in base 64


def submission_cells(ledger: Ledger, grade: Grade, *, with_names: bool) -> dict[str, list[ShownCell]]:
    """By file, the graded one first. A file's name often holds the student's."""
    graded = ledger.result(grade).file
    digests = grade.attempt.files if grade.attempt else {}
    paths = sorted((p for p in digests if is_code(p) or p == graded), key=lambda path: path != graded)
    files = {path: _cells(path, ledger.store.file(digests[path])) for path in paths[:20]}
    if with_names:
        return files
    hide = partial(without_signature, student=grade.student)
    return {
        f"File {number}": [c._replace(source=hide(c.source), saved_text=hide(c.saved_text)) for c in cells]
        for number, cells in enumerate(files.values(), 1)
    }


def reference_cells(assignment: Assignment, question: str) -> dict[str, list[ShownCell]]:
    """Of a notebook, the cells that lead up to the question's check."""
    folder = assignment.solution.parent
    files = {
        path.relative_to(folder).as_posix(): _cells(path.name, path.read_bytes())
        for path in code_paths(folder)
    }
    cells = files.get(assignment.solution.name, [])
    own = cells[cells_of(question, [cell.source for cell in cells])]
    return {assignment.solution.name: own} if own else files


def prompt_of(assignment: Assignment, question: str) -> str:
    """The prose that comes last before the question's answer cell in the starter."""
    prose = ""
    for kind, source in assignment.starter_cells():
        if answer_label(question) in source:
            return prose
        prose = source if kind == "markdown" else prose
    return ""


def _cells(path: str, content: bytes) -> list[ShownCell]:
    try:
        cells = read_notebook(path, content).cells[:_MOST_CELLS]
    except Unreadable:
        return [ShownCell("code", source_text(content)[:_LONGEST])]
    return [
        ShownCell(
            cell.kind,
            cell.source[:_LONGEST],
            "".join(_saved(cell, "text/plain"))[:_LONGEST_OUTPUT],
            tuple(filter(_BASE_64.fullmatch, _saved(cell, "image/png")))[:10],
        )
        for cell in cells
        if cell.source.strip()
    ]


def _saved(cell: Cell, kind: str) -> Iterator[str]:
    for output in cell.outputs:
        stream = field(output, str, "text") if kind == "text/plain" else ""
        if text := stream or field(output, str, "data", kind):
            yield text

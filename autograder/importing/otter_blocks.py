"""Finds the cells that give an otter master its structure, in both formats of `otter assign`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.submission.notebook import Cell


class Boundary(NamedTuple):
    number: int
    name: str  # such as "begin question" or "assignment config"
    settings: str = ""  # YAML


_BOUNDARY = re.compile(
    r"\s*#\s*(assignment\s+config|(?:begin|end)\s+(?:question|prompt|solution|tests))\b", re.IGNORECASE
)
_FENCE = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
# Before otter 4, settings stood in a fence or a comment inside the question's text.
_OLD_SETTINGS = re.compile(
    r"(?:```\w*|<!--)\s*^[ \t]*BEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)(?:```|-->)", re.MULTILINE | re.DOTALL
)
_OLD_TEST = re.compile(
    r"""\s*(##?\s*(hidden\s*)?test\s*(##)?\s*$|["']+\s*#\s*BEGIN TEST CONFIG)""", re.I | re.M
)
_IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore\b", re.IGNORECASE)


def with_boundaries(cells: list[Cell]) -> list[Cell | Boundary]:
    items = [item for cell in cells for item in _split(cell)]
    if any(isinstance(item, Boundary) and item.name == "begin question" for item in items):
        return items
    return list(_from_old_format(items))


def is_ignored(cell: Cell) -> bool:
    return bool(_IGNORED.match(cell.source))


def _split(cell: Cell) -> Iterator[Cell | Boundary]:
    pieces = _FENCE.split(cell.source) if cell.kind == "markdown" else [cell.source]
    for index, text in enumerate(pieces):
        if (index % 2 or cell.kind == "raw") and (found := _BOUNDARY.match(text)):
            yield Boundary(cell.number, " ".join(found[1].lower().split()), text)
        elif len(pieces) == 1:
            yield cell
        elif text.strip():
            yield cell._replace(source=text.strip("\n"))


def _from_old_format(items: list[Cell | Boundary]) -> Iterator[Cell | Boundary]:
    """There a question is its text, then one answer cell, then any test cells."""
    block = ""  # "question" while its answer is awaited, and "tests" after that
    number = 0
    for item in items:
        if isinstance(item, Boundary) or is_ignored(item):
            yield item
            continue
        number = item.number
        settings = _OLD_SETTINGS.search(item.source) if item.kind == "markdown" else None
        is_test = item.kind == "code" and bool(_OLD_TEST.match(item.source))
        if block and is_test:
            yield from (Boundary(number, "begin tests"), item, Boundary(number, "end tests"))
            block = "tests"
            continue
        is_prose_solution = item.kind == "markdown" and re.search(r"(\*\*|>)SOLUTION", item.source)
        if block and not settings and (block == "question" or is_prose_solution):
            yield from (Boundary(number, "begin solution"), item, Boundary(number, "end solution"))
            block = "tests"
            continue
        if block:
            yield Boundary(number, "end question")
            block = ""
        if settings:
            block = "question" if settings[1] == "QUESTION" else ""
            yield Boundary(number, "begin question" if block else "assignment config", settings[2])
            item = item._replace(source=item.source.replace(settings[0], "").strip())
        yield item
    if block:
        yield Boundary(number, "end question")

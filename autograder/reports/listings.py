"""A submission's code, laid out as failures refer to it: by file, cell and line."""

from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Struct

from autograder.results import Result
from autograder.text import printable, source_text

MOST_CHARACTERS = 100_000  # of one student, so that a report of thousands stays small


class Listing(Struct, frozen=True):
    title: str
    text: str
    blamed: list[int]  # lines that a failure points to


class _Cell(Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell]


def is_code(path: str) -> bool:
    return path.lower().endswith((".py", ".ipynb"))


def listings(files: Mapping[str, bytes], result: Result) -> list[Listing]:
    """The graded file comes first."""
    places = [problem.place for problem in result.load_problems]
    places += [v.failure.place for question in result.questions for v in question.verdicts if v.failure]
    found, room = [], MOST_CHARACTERS
    for path in sorted(files, key=lambda path: path != result.file):
        for cell, text in _pieces(path, files[path]):
            title = path if cell is None else f"{path}, cell {cell}"
            blamed = [place.line for place in places if place and (place.file, place.cell) == (path, cell)]
            shown = text[:room].replace("\r\n", "\n").replace("\r", "\n").rstrip()
            found.append(Listing(title, printable(shown), blamed))
            room -= len(text) + len(title)
            if room < 0:
                return [*found, Listing("Cut short. `autograder show --files` has the rest.", "", [])]
    return found


def _pieces(path: str, content: bytes) -> Iterator[tuple[int | None, str]]:
    text = source_text(content)
    if path.lower().endswith(".ipynb"):
        try:
            cells = msgspec.json.decode(text, type=_Notebook).cells
        except (msgspec.DecodeError, RecursionError):
            pass  # staff want to see what is wrong with it
        else:
            for number, cell in enumerate(cells, 1):
                if cell.cell_type == "code" and (source := "".join(cell.source)).strip():
                    yield number, source
            return
    yield None, text

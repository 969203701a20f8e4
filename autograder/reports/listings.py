"""A submission's code, laid out as failures refer to it: by file, cell and line."""

from collections.abc import Mapping

from msgspec import Struct

from autograder.errors import Unreadable
from autograder.results import Result
from autograder.submission.code import Source, read_sources
from autograder.text import printable, source_text

MOST_CHARACTERS = 100_000  # of one student, so that a report of thousands stays small


class Listing(Struct, frozen=True):
    title: str
    text: str
    blamed: list[int]  # lines that a failure points to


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


def _pieces(path: str, content: bytes) -> list[Source]:
    try:
        return [(cell, text) for cell, text in read_sources(path, content) if cell is None or text.strip()]
    except Unreadable:
        return [(None, source_text(content))]  # staff want to see what is wrong with it

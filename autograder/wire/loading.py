"""The messages about loading a submission.

After the judge's `Load`, the runner sends `Starting` before each statement and `Problem` after one that
failed, and ends with `Finished` or `NotPython`.
"""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from autograder.submission.code import Source
from autograder.wire.messages import Message, WirePlace


class Depth(IntEnum):
    """How much top-level code runs. The judge goes down a step when loading takes too long."""

    ALL = 0
    ASSIGNMENTS = 1  # definitions, imports, and assignments that call none of the student's functions
    DEFINITIONS = 2  # definitions, imports, and assignments that call nothing


class Load(Message):
    files: dict[str, bytes]
    entry: str
    cells: list[Source]
    questions: tuple[str, ...]
    variables: tuple[str, ...]  # the questions that a value answers
    forbidden: tuple[str, ...]
    skip: frozenset[str] = frozenset()  # keys of statements that overran or crashed
    depth: Depth = Depth.ALL


class Starting(Message):
    key: str  # the statement's, the same on every load
    place: WirePlace | None


class Problem(Message):
    text: str
    place: WirePlace | None


class NotPython(Message):
    """A script does not parse, so none of it ran."""

    text: str
    place: WirePlace | None


class Found(StrEnum):
    """What the student's code holds under a question's name."""

    FUNCTION = "function"  # or class
    VALUE = "value"
    STUB = "stub"
    MISSING = "missing"


class Answer(NamedTuple):
    found: Found
    lookalike: str = ""  # for a missing answer, a name that is spelt nearly the same
    place: WirePlace | None = None


class Finished(Message):
    answers: dict[str, Answer]  # by question
    notes: list[str]

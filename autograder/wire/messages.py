"""The conversation. Each message is a tuple that starts with one of these words.

    judge to runner                         runner to judge
    LOAD, Load                              STATEMENT, key, place   (before each one)
                                            PROBLEM, text, place    (after one that failed)
                                            LOADED, {name: (Found, detail, place)}, notes
                                            UNREADABLE, text, place
    NEW_TEST                                nothing
    GET, object or None, name               VALUE, value
    SET, object, name, value                RAISED, ancestry, text, place, errno
    CALL, object, args, kwargs, send back   REFUSED, Refusal, text, place
                                            CHANGED, positions and keywords, arguments   (before a VALUE)
    VALUE, value  or  RAISED, name, text    CALLBACK, number, method or None, args, kwargs

An object that is not data crosses as a token: `(GLOBAL, name)`, `(RUNNERS, number, description)` or
`(JUDGES, number, name, methods)`. A place is `(file, line, cell, source)` or None.
"""

from enum import IntEnum, StrEnum
from typing import NamedTuple

LOAD, NEW_TEST, GET, CALL, SET = "load", "new test", "get", "call", "set"
STATEMENT, PROBLEM, LOADED, UNREADABLE = "statement", "problem", "loaded", "unreadable"
VALUE, RAISED, REFUSED, CHANGED, CALLBACK = "value", "raised", "refused", "changed", "callback"
GLOBAL, RUNNERS, JUDGES = "global", "runner's", "judge's"

WirePlace = tuple[str, int, int | None, str]
Cell = tuple[int | None, str]  # its number, which a script has not, and its source


class Found(StrEnum):
    """What the student's code holds under a question's name."""

    FUNCTION = "function"  # or class
    VALUE = "value"
    STUB = "stub"
    MISSING = "missing"  # the detail is a name that looks like it


class Refusal(StrEnum):
    """Why a call has no result that a test could look at."""

    SIGNATURE = "signature"
    UNUSABLE = "unusable"
    FORBIDDEN = "forbidden"  # the text is the package


class Depth(IntEnum):
    """How much top-level code runs. The judge goes down a step when loading takes too long."""

    ALL = 0
    ASSIGNMENTS = 1  # definitions, imports, and assignments that call none of the student's functions
    DEFINITIONS = 2  # definitions, imports, and assignments that call nothing


class Load(NamedTuple):
    files: dict[str, bytes]
    entry: str
    cells: list[Cell]
    questions: tuple[str, ...]
    variables: tuple[str, ...]  # the questions that a value answers
    forbidden: tuple[str, ...]
    skip: frozenset[str] = frozenset()  # keys of statements that overran or crashed
    depth: Depth = Depth.ALL

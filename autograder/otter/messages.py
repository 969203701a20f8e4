"""The conversation with a runner. Orders are pickled; replies are plain data, and start with a word.

judge to runner     runner to judge
Survey              one of TESTS, [TestFile]   or   PROBLEM, text, None
Plan                STATEMENT, number, place    (before each one)
                    PROBLEM, text, place        (after one that failed)
                    CHECK, stem, again          (asks for a test file, and waits for a Check)
Check or None       CASE, Miss or None          (once for each case of the Check)
                    DONE
"""

from typing import NamedTuple

TESTS, STATEMENT, PROBLEM, CHECK, CASE, DONE = "tests", "statement", "problem", "check", "case", "done"


class Case(NamedTuple):
    name: str
    hidden: bool
    points: float
    success_message: str
    failure_message: str


class TestFile(NamedTuple):
    stem: str  # what `grader.check` calls it
    name: str  # what the grades call it
    all_or_nothing: bool
    cases: list[Case]
    is_doctest: bool
    source: str
    public_source: str  # a test file with only the public cases; empty if they cannot be had alone


class Survey(NamedTuple):
    """Read the test files. No student's code runs in this runner."""

    tests: dict[str, str]  # source by stem
    files: dict[str, bytes]


class Cell(NamedTuple):
    number: int | None  # a script has none
    source: str
    checks: tuple[str, ...] = ()  # the tests that the cell's metadata asks for after it


class Plan(NamedTuple):
    files: dict[str, bytes]
    entry: str
    cells: list[Cell]
    stems: tuple[str, ...]
    seed: int | None
    seed_variable: str | None
    skip: frozenset[int] = frozenset()  # statements that overran or crashed
    depth: int = 0  # see `wire.messages.Depth`


class Check(NamedTuple):
    is_doctest: bool
    source: str
    positions: list[int]  # of the cases to run
    is_whole: bool  # none is left out for having passed a limit


class Miss(NamedTuple):
    """How a case failed."""

    error: str = ""
    call: str = ""
    expected: str = ""
    actual: str = ""
    near: str = ""  # PRINTING or NUMPY, if that is all that is wrong


PRINTING, NUMPY = "printing", "numpy"

"""The messages between the judge and a runner of otter's tests.

judge to runner     runner to judge
Survey              Surveyed, or a `wire.loading.Problem`
Plan                `Starting` and `Problem` as in `wire.loading`, any number of CheckWanted, then Done
Check               CaseRan, once for each of its positions
"""

from typing import NamedTuple

from autograder.wire.loading import Depth
from autograder.wire.messages import Message


class OtterCase(NamedTuple):
    name: str
    hidden: bool
    points: float
    success_message: str
    failure_message: str


class TestFile(NamedTuple):
    stem: str  # what `grader.check` calls it
    name: str  # what the grades call it
    all_or_nothing: bool
    cases: list[OtterCase]
    is_doctest: bool
    source: str
    public_source: str  # a test file with only the public cases; empty if they cannot be had alone


class Survey(Message):
    """Read the test files. No student's code runs in this runner."""

    tests: dict[str, str]  # source by stem
    files: dict[str, bytes]


class PlannedCell(NamedTuple):
    number: int | None  # a script has none
    source: str
    checks: tuple[str, ...] = ()  # the tests that the cell's metadata asks for after it


class Plan(Message):
    files: dict[str, bytes]
    entry: str
    cells: list[PlannedCell]
    stems: tuple[str, ...]
    seed: int | None
    seed_variable: str | None
    skip: frozenset[str] = frozenset()  # statements that overran or crashed
    depth: Depth = Depth.ALL


class Check(Message):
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


class Surveyed(Message):
    tests: list[TestFile]


class CheckWanted(Message):
    """The notebook has reached a check, and waits for its test file."""

    stem: str
    again: bool


class CaseRan(Message):
    miss: Miss | None


class Done(Message):
    pass


PRINTING, NUMPY = "printing", "numpy"

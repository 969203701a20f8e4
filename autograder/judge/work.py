"""What a judge is asked to do, and what any kind of grader offers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol, TypeVar

from msgspec import Struct

from autograder.course import Assignment, Variant
from autograder.limits import Limits
from autograder.results import Question, Result

Key = TypeVar("Key")


class Work(Struct, frozen=True):
    """One submission's files, by relative POSIX path."""

    files: dict[str, bytes]
    entry: str | None = None  # the file to grade; by default the judge chooses, and flags any doubt
    questions: tuple[str, ...] | None = None  # by default, all
    limits: Limits | None = None  # by default, the assignment's
    diagnose: bool = True  # name known mistakes
    shrink: bool = True  # search for smaller counterexamples
    stop_early: bool = False  # after the first failed test, mark the others as not run


class Case(NamedTuple):
    """One run of a test's body. With no `inputs`, the test is a plain one, or Hypothesis runs it live."""

    item: int
    inputs: bytes | None = None
    may_reject: bool = True  # live only: `assume` rejected inputs for the reference too, or may have


class Grader(Protocol):
    """Grades submissions side by side. Used as a context manager, which starts and ends its processes."""

    @property
    def questions(self) -> tuple[Question, ...]:
        """In the order of the tests. Raises `AssignmentError` if those are broken or fail the reference."""

    def grade(self, works: Iterable[tuple[Key, Work]]) -> Iterator[tuple[Key, Result]]:
        """Results as they finish. Takes from `works` lazily, in the caller's thread. May be called again."""


def reference_work(assignment: Assignment, variant: Variant | None = None) -> Work:
    """The reference as a submission, or with a variant in place of its one entry point.

    The reference's other functions keep calling the reference's own, so a mistake touches one question.
    """
    solution = assignment.solution
    files = {path.name: path.read_bytes() for path in sorted(solution.parent.glob("*.py"))}
    if variant is None:
        return Work(files, solution.name)
    entry = f"from solution import *\nfrom variant import {variant.question}\n"
    return Work({**files, "variant.py": variant.source, "answers.py": entry.encode()}, "answers.py")

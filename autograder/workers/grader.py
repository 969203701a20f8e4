"""What a judge is asked to do, and what any kind of grader offers."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

from msgspec import Struct

from autograder.limits import Limits
from autograder.results import Question, Result

Key = TypeVar("Key")


class Job(Struct, frozen=True):
    """One submission's files, by relative POSIX path."""

    files: dict[str, bytes]
    entry: str | None = None  # the file to grade; by default the judge chooses, and flags any doubt
    questions: tuple[str, ...] | None = None  # by default, all
    limits: Limits | None = None  # by default, the assignment's
    diagnose: bool = True  # name known mistakes
    shrink: bool = True  # search for smaller counterexamples
    stop_early: bool = False  # after the first failed test, mark the others as not run
    follow_through: bool = True  # if the assignment has it on
    earlier_moments: bool = True  # an answer that a later line breaks is judged as it stood before that
    most_inputs: int | None = None  # of each property's recorded ones; with 0, Hypothesis draws them anew
    staff_files: tuple[str, ...] = ()  # those of `files` that count as a library, as given files do


class Grader(Protocol):
    """Grades submissions side by side. Used as a context manager, which starts and ends its processes."""

    @property
    def questions(self) -> tuple[Question, ...]:
        """In the assignment's order. Raises `AssignmentError` if tests are broken or fail the reference."""

    def grade(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Result]]:
        """Results as they finish. Takes from `jobs` lazily, in the caller's thread. May be called again."""

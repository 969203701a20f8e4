"""Grades submissions side by side with an otter zip."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

from autograder.judge.pool import Pool, WorkerFault, all_cores
from autograder.judge.work import Key, Work
from autograder.otter.archive import Archive
from autograder.results import Question, Result, Status
from autograder.sandbox.process import Confinement


class OtterGrader:
    """A `Grader`. Of a `Work` it heeds the files and the entry."""

    def __init__(self, archive: Archive, confinement: Confinement, jobs: int | None = None) -> None:
        self._setup, self._jobs = (archive, confinement), jobs or all_cores()

    def __enter__(self) -> Self:
        self._pool = Pool("autograder.otter.bench", self._setup, self._jobs)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        questions: tuple[Question, ...] = self._pool.submit("questions").result()
        return questions

    def grade(self, works: Iterable[tuple[Key, Work]]) -> Iterator[tuple[Key, Result]]:
        for key, future in self._pool.map("grade", works):
            try:
                yield key, future.result()
            except WorkerFault as fault:
                yield key, Result(Status.FAULT, reason=str(fault), flags=(str(fault),))

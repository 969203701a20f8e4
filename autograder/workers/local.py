"""Grades on this machine, with a pool of judges."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from autograder.errors import WorkerFault
from autograder.results import Question, Result, Status
from autograder.workers.grader import Job, Key
from autograder.workers.pool import Pool, WorkerSetup, all_cores


class LocalGrader:
    """A `Grader`. Its judges have the methods `questions()` and `grade(job)`."""

    def __init__(self, setup: WorkerSetup, jobs: int | None = None) -> None:
        self._setup, self._jobs = setup, jobs or all_cores()

    def __enter__(self) -> Self:
        self._pool = Pool(self._setup, self._jobs)
        thread = ThreadPoolExecutor(1)
        self._prepared = thread.submit(self._prepare)
        thread.shutdown(wait=False)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    @property
    def questions(self) -> tuple[Question, ...]:
        return self._prepared.result()

    def grade(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Result]]:
        self._prepared.result()
        for key, future in self._pool.map("grade", jobs):
            try:
                yield key, future.result()
            except WorkerFault as fault:
                yield key, Result(Status.FAULT, reason=str(fault), flags=(str(fault),))

    def _prepare(self) -> tuple[Question, ...]:
        """Runs in the background, while the caller does its own start-up."""
        questions: tuple[Question, ...] = self._pool.submit("questions").result()
        return questions

"""Grades on this machine, with a pool of judges."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Self

from msgspec.structs import replace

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
        for (key, job), future in self._pool.map("grade", (((key, job), job) for key, job in jobs)):
            try:
                yield key, future.result()
            except WorkerFault as fault:
                yield key, self._grade_plainly(job, fault)

    def _grade_plainly(self, job: Job, fault: WorkerFault) -> Result:
        """The fault may lie in the steps that follow the tests, and there is a grade without those."""
        plain = replace(job, diagnose=False, shrink=False, follow_through=False)
        if plain != job:
            with suppress(WorkerFault):
                result: Result = self._pool.submit("grade", plain).result()
                flag = f"This was graded without hints or follow-through, after a fault of ours. {fault}"
                return replace(result, flags=(*result.flags, flag))
        return Result(Status.FAULT, reason=str(fault), flags=(str(fault),))

    def _prepare(self) -> tuple[Question, ...]:
        """Runs in the background, while the caller does its own start-up."""
        questions: tuple[Question, ...] = self._pool.submit("questions").result()
        return questions

"""Judges side by side, all with the same recorded inputs."""

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Any, Self

from msgspec.structs import replace

from autograder.course import Assignment
from autograder.errors import AssignmentError, HostError
from autograder.judge.pool import Pool, WorkerFault, all_cores
from autograder.judge.work import Key, Work, reference_work
from autograder.results import Question, Result, Status
from autograder.sandbox.process import Confinement


class Panel:
    """A `Grader`. With `public_only`, or in a released folder, it needs no reference."""

    def __init__(
        self,
        assignment: Assignment,
        confinement: Confinement,
        jobs: int | None = None,
        *,
        public_only: bool = False,
        only: Collection[str] | None = None,
        recorded: dict[str, Any] | None = None,  # another panel's inputs, in place of new ones
    ) -> None:
        if missing := [name for name in assignment.config.packages.allowed if find_spec(name) is None]:
            raise HostError(
                f"{assignment.name} lets students use {', '.join(missing)}, which this Python does not have. "
                "Install it with pip, so that no answer fails for want of it."
            )
        self._assignment, self._jobs = assignment, jobs or all_cores()
        self._public_only = public_only or assignment.config.released is not None
        self._reference = None if self._public_only else reference_work(assignment)
        self._setup = assignment, confinement, self._public_only, only
        self._recorded = recorded or {}

    def __enter__(self) -> Self:
        self._pool = Pool("autograder.judge.bench", self._setup, self._jobs)
        thread = ThreadPoolExecutor(1)
        self._prepared = thread.submit(self._prepare)
        thread.shutdown(wait=False)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    @property
    def questions(self) -> tuple[Question, ...]:
        return self._prepared.result()

    @property
    def recorded(self) -> dict[str, Any]:
        """The tests' inputs, to be pickled for a panel on another machine."""
        self._prepared.result()
        return self._recorded

    def grade(self, works: Iterable[tuple[Key, Work]]) -> Iterator[tuple[Key, Result]]:
        self._prepared.result()
        for key, future in self._pool.map("grade", works):
            try:
                yield key, future.result()
            except WorkerFault as fault:
                yield key, Result(Status.FAULT, reason=str(fault), flags=(str(fault),))

    def _prepare(self) -> tuple[Question, ...]:
        questions: tuple[Question, ...] = self._pool.submit("questions").result()
        if self._reference is not None and not self._recorded:
            tests = [test.id for question in questions for test in question.tests]
            recordings = [self._pool.submit("record", test) for test in tests]
            self._recorded = {test: one.result() for test, one in zip(tests, recordings, strict=True)}
        self._pool.share("use_cases", self._recorded)
        if self._reference is not None:
            self._grade_reference(self._reference, [question.id for question in questions])
        return questions

    def _grade_reference(self, reference: Work, questions: list[str]) -> None:
        """A test that only fails across the wire, or under the limits, would be every student's zero."""
        shares = [tuple(questions[start :: self._jobs]) for start in range(min(self._jobs, len(questions)))]
        works = [replace(reference, questions=share, diagnose=False, shrink=False) for share in shares]
        for future in [self._pool.submit("grade", work) for work in works]:
            result: Result = future.result()
            if result.status is Status.FAULT:
                raise AssignmentError(result.reason)
            problems = [result.reason] if result.reason else []
            problems += [
                f"{verdict.test.id}: {failure.summary} {failure.message} {failure.call[:500]}".strip()
                for question in result.questions
                for verdict in question.verdicts
                if (failure := verdict.failure)
            ]
            problems += [
                f"{problem.place}: {problem.message}" for problem in result.load_problems if problems
            ]
            if problems:
                text = "\n".join(problems[:5])
                raise AssignmentError(
                    f"{self._assignment.solution}:1: graded as a submission, this fails.\n{text}"
                )

"""Grades with an assignment's own tests, giving every judge the same recorded inputs."""

from collections.abc import Collection
from importlib.util import find_spec
from typing import Any

from msgspec.structs import replace

from autograder.course import Assignment
from autograder.errors import AssignmentError, HostError
from autograder.judge.jobs import reference_job
from autograder.results import Question, Result, Status
from autograder.sandbox.process import Confinement
from autograder.workers.grader import Job
from autograder.workers.local import LocalGrader
from autograder.workers.pool import WorkerSetup


class AssignmentGrader(LocalGrader):
    """With `public_only`, or in a released folder, it needs no reference."""

    def __init__(
        self,
        assignment: Assignment,
        confinement: Confinement,
        jobs: int | None = None,
        *,
        public_only: bool = False,
        only: Collection[str] | None = None,
        recorded: dict[str, Any] | None = None,  # another grader's inputs, in place of new ones
    ) -> None:
        if missing := [name for name in assignment.config.packages.allowed if find_spec(name) is None]:
            raise HostError(
                f"{assignment.name} lets students use {', '.join(missing)}, which this Python does not have. "
                "Install it with pip, so that no answer fails for want of it."
            )
        self._assignment = assignment
        self._public_only = public_only or assignment.config.released is not None
        self._reference = None if self._public_only else reference_job(assignment)
        arguments = assignment, self._public_only, only
        setup = WorkerSetup("autograder.judge.judge", arguments, "autograder.runner.entry", confinement)
        super().__init__(setup, jobs)
        self._recorded = recorded or {}

    @property
    def recorded(self) -> dict[str, Any]:
        """The tests' inputs, to be pickled for a grader on another machine."""
        self._prepared.result()
        return self._recorded

    def _prepare(self) -> tuple[Question, ...]:
        questions = super()._prepare()
        if self._reference is not None and not self._recorded:
            tests = [test.id for question in questions for test in question.tests]
            recordings = [self._pool.submit("record", test) for test in tests]
            self._recorded = {test: one.result() for test, one in zip(tests, recordings, strict=True)}
        self._pool.share("use_cases", self._recorded)
        if self._reference is not None:
            self._grade_reference(self._reference, [question.id for question in questions])
        return questions

    def _grade_reference(self, reference: Job, questions: list[str]) -> None:
        """A test that only fails across the wire, or under the limits, would be every student's zero."""
        shares = [tuple(questions[start :: self._jobs]) for start in range(min(self._jobs, len(questions)))]
        jobs = [replace(reference, questions=share, diagnose=False, shrink=False) for share in shares]
        for future in [self._pool.submit("grade", job) for job in jobs]:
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

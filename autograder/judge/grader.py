"""Grades with an assignment's own tests, giving every judge the same recorded inputs."""

from collections.abc import Collection, Sequence
from importlib.util import find_spec
from typing import Any

from msgspec.structs import replace

from autograder.course import Assignment
from autograder.errors import AssignmentError, HostError
from autograder.judge.crossing import crossing_advice
from autograder.judge.jobs import reference_job
from autograder.limits import Limits, Needs
from autograder.results import Failure, Question, Result, Status
from autograder.sandbox.host import reference_limits
from autograder.sandbox.process import Confinement
from autograder.workers.deaths import Overrun
from autograder.workers.local import LocalGrader
from autograder.workers.pool import WorkerSetup

_LIMITS, _FORMS = "limits", "forms"  # their keys in `recorded`, beside the tests' ids


class AssignmentGrader(LocalGrader):
    """With `public_only`, or in a released folder, it needs no reference."""

    judge_module = "autograder.judge.judge"

    def __init__(
        self,
        assignment: Assignment,
        confinement: Confinement,
        jobs: int | None = None,
        *,
        public_only: bool = False,
        only: Collection[str] | None = None,
        recorded: dict[str, Any] | None = None,  # another grader's inputs, in place of new ones
        trust_recorded: bool = False,  # it was made on a machine like this: do not try the reference again
    ) -> None:
        if missing := [name for name in assignment.config.packages.allowed if find_spec(name) is None]:
            raise HostError(
                f"{assignment.name} lets students use {', '.join(missing)}, which this Python does not have. "
                "Install it with pip, so that no answer fails for want of it."
            )
        self._assignment = assignment
        self._public_only = public_only or assignment.config.released is not None
        self._solution = None if self._public_only else assignment.solution  # raises if there is none
        arguments = assignment, self._public_only, only
        setup = WorkerSetup(self.judge_module, arguments, "autograder.runner.entry", confinement)
        super().__init__(setup, jobs)
        self._recorded = dict(recorded or {})
        self._is_trusted = trust_recorded and _LIMITS in self._recorded
        self.reference_results: list[Result] = []  # this and the next are filled in preparing
        self.reference_needs = Needs()

    @property
    def recorded(self) -> dict[str, Any]:
        """The tests' inputs and the limits, to be pickled for a grader on another machine."""
        self._prepared.result()
        return self._recorded

    @property
    def limits(self) -> Limits:
        """What students get: the assignment's, with the defaults raised to suit the reference."""
        limits: Limits = self.recorded.get(_LIMITS, self._assignment.config.limits)
        return limits

    def sealed_mistakes(self) -> bytes:
        """The known mistakes in the form that a release holds, as `judge.feedback.sealed.FILE`."""
        self._prepared.result()
        sealed: bytes = self._pool.submit("sealed_mistakes").result()
        return sealed

    def _prepare(self) -> tuple[Question, ...]:
        try:
            questions = super()._prepare()
            uses_reference = bool(questions) and not self._public_only
            if uses_reference and not self._recorded:
                self._recorded = self._record(questions)
            self._pool.share(
                "use_cases", {k: v for k, v in self._recorded.items() if k not in (_LIMITS, _FORMS)}
            )
            if uses_reference and not self._is_trusted:
                self._grade_reference([question.id for question in questions])
                limits = self._assignment.config.limits.fitted(self.reference_needs)
                self._recorded.setdefault(_LIMITS, limits)
        except Overrun as error:
            raise AssignmentError(str(error)) from None
        if _LIMITS in self._recorded:
            self._pool.share("use_limits", self._recorded[_LIMITS])
        if _FORMS in self._recorded:
            self._pool.share("use_forms", self._recorded[_FORMS])
        return questions

    def _record(self, questions: Sequence[Question]) -> dict[str, Any]:
        recordings = {
            test.id: self._pool.submit("record", test.id) for one in questions for test in one.tests
        }
        return {test: recording.result() for test, recording in recordings.items()}

    def _grade_reference(self, questions: list[str]) -> None:
        """A test that only fails across the wire, or under the limits, would be every student's zero."""
        shares = [tuple(questions[start :: self._jobs]) for start in range(min(self._jobs, len(questions)))]
        limits = reference_limits(self._assignment.config.limits)
        job = replace(reference_job(self._assignment), limits=limits, diagnose=False, shrink=False)
        jobs = [replace(job, questions=share, follow_through=False) for share in shares]
        for future in [self._pool.submit("measure", job) for job in jobs]:
            result: Result
            result, used, lines, forms = future.result()
            self._recorded.setdefault(_FORMS, {}).update(forms)
            self.reference_needs |= used
            self.reference_results.append(result)
            if result.status is Status.FAULT:
                raise AssignmentError(result.reason)
            problems = [result.reason] if result.reason else []
            problems += [
                _describe(lines.get(verdict.test.id, ""), verdict.test.id, failure)
                for question in result.questions
                for verdict in question.verdicts
                if (failure := verdict.failure)
            ]
            problems += [
                f"{problem.place}: {problem.message}" for problem in result.load_problems if problems
            ]
            if problems:
                text = "\n".join(problems[:5])
                raise AssignmentError(f"{self._solution}:1: graded as a submission, this fails.\n{text}")


def _describe(where: str, test: str, failure: Failure) -> str:
    values = f"Expected {failure.expected[:200]}, got {failure.actual[:200]}." if failure.expected else ""
    text = " ".join(
        filter(
            None,
            [where and f"{where}:", f"{test}:", failure.summary, failure.message, failure.call[:500], values],
        )
    )
    return f"{text}\n    {crossing_advice(where, failure)}".rstrip()

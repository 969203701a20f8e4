"""The grader that `verify` uses: it keeps what preparing the assignment showed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from autograder.authoring.confinement import confinement_for
from autograder.authoring.verify.observations import Observations
from autograder.course import Assignment
from autograder.errors import AssignmentError
from autograder.judge.grader import AssignmentGrader
from autograder.results import Question, Result, Status
from autograder.workers.grader import Job

UNSEEN_SECONDS = 0.05  # a call is timed only once it has run this long


class VerifyingGrader(AssignmentGrader):
    """With `most_inputs`, each property gets only the first inputs that Hypothesis draws."""

    judge_module = "autograder.authoring.verify.judge"

    def __init__(self, assignment: Assignment, jobs: int | None, most_inputs: int | None = None) -> None:
        super().__init__(assignment, confinement_for(assignment), jobs)
        self.observations: dict[str, Observations] = defaultdict(Observations)  # by question
        self._most_inputs = most_inputs

    def grade_all(self, jobs: Sequence[Job]) -> list[Result]:
        results = dict(self.grade(enumerate(jobs)))
        return [results[number] for number in range(len(jobs))]

    def grade_afresh(self, jobs: Sequence[tuple[Assignment, Job]]) -> list[Result]:
        """Each job with that assignment's tests, imported anew. Nothing else can be graded after this."""
        results: list[Result] = [
            each.result() for each in [self._pool.submit("grade_afresh", *job) for job in jobs]
        ]
        # Some code cannot run twice in one process, such as `multiprocessing.set_start_method`.
        return [
            self._grade_in_new_process(*job) if result.status is Status.FAULT else result
            for job, result in zip(jobs, results, strict=True)
        ]

    def _grade_in_new_process(self, assignment: Assignment, job: Job) -> Result:
        recorded = self.recorded if assignment.reference_folder else None
        grader = AssignmentGrader(
            assignment, self._setup.confinement, 1, recorded=recorded, trust_recorded=True
        )
        try:
            with grader:
                [(_, result)] = grader.grade([(None, job)])
        except AssignmentError as error:
            return Result(Status.FAULT, reason=str(error))
        return result

    def _record(self, questions: Sequence[Question]) -> dict[str, Any]:
        recordings = {
            (question.id, test.id): self._pool.submit("record_and_watch", test.id, self._most_inputs)
            for question in questions
            for test in question.tests
        }
        recorded = {}
        for (question, test), recording in recordings.items():
            recorded[test], seen = recording.result()
            self.observations[question].include(seen)
        return recorded

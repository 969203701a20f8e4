"""Evidence that an assignment is fair and strong: submissions whose grades are known get those grades."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.release.contents import release_files
from autograder.authoring.solution import Solution
from autograder.authoring.verify.claims import Claim, Claims
from autograder.authoring.verify.leaks import find_leaks
from autograder.authoring.verify.lint import miscounted_tests, starter_gaps
from autograder.authoring.verify.mutation import Mutation, run_mutation
from autograder.authoring.verify.submissions import StandIns
from autograder.course import Assignment
from autograder.course.released import load_released
from autograder.errors import AssignmentError
from autograder.files import write_tree
from autograder.judge.grader import AssignmentGrader
from autograder.results import Question, Result, Status
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Job

LEAST_SCORE = Fraction(4, 5)

# All the code that runs here is the instructor's own, so any host will do.
_UNCONFINED = Confinement(Mode.UNCONFINED)


class Finding(NamedTuple):
    claim: str
    problems: list[str]  # none if the claim holds
    required: bool = True  # or else its problems are warnings


class Verification(NamedTuple):
    assignment: Assignment
    questions: tuple[Question, ...]
    findings: list[Finding]
    mutation: Mutation | None
    files: dict[str, bytes]  # the release that the findings are about

    @property
    def claims_hold(self) -> bool:
        return not any(finding.problems for finding in self.findings if finding.required)

    def is_fit(self, *, strict: bool) -> bool:
        if self.mutation is None or not self.claims_hold:
            return self.claims_hold
        if strict:
            return not self.mutation.survivors and not self.mutation.stale
        return self.mutation.score >= LEAST_SCORE


def verify(assignment: Assignment, *, jobs: int | None = None, mutate: bool = True) -> Verification:
    reference_path = assignment.solution
    with AssignmentGrader(assignment, _UNCONFINED, jobs=jobs) as grader, ThreadPoolExecutor() as aside:
        questions = grader.questions
        solution = Solution(reference_path, [question.id for question in questions])
        stand_ins = StandIns(assignment, solution)
        claims = Claims(assignment, questions, solution, stand_ins)
        files = release_files(assignment, questions, solution)
        released = aside.submit(_grade_as_released, assignment, files, stand_ins.reference)
        second_run = aside.submit(_grade_afresh, assignment, stand_ins.wrong())
        findings = _try(grader, list(claims))
        [(_, first_run)] = grader.grade([(None, stand_ins.wrong())])
        findings.append(Finding("Two runs agree", claims.differences(first_run, second_run.result())))
        losses = claims.losses(released.result())
        findings.append(Finding("The public tests run without the reference", losses))
        leaks = find_leaks(assignment, solution, files)
        findings.append(Finding("The release holds no solution code, key, hidden test or mistake", leaks))
        findings.append(Finding("Every test counts, once", list(miscounted_tests(assignment, questions))))
        gaps = list(starter_gaps(assignment, solution))
        findings.append(
            Finding("The starter states each question, and has the helpers", gaps, required=False)
        )
        # A mutant counts as caught when it loses marks, which means nothing if the reference does too.
        worthwhile = mutate and not findings[0].problems
        mutation = (
            run_mutation(grader, solution, stand_ins.reference, assignment.config.limits)
            if worthwhile
            else None
        )
    return Verification(assignment, questions, findings, mutation, files)


def _try(grader: AssignmentGrader, claims: list[Claim]) -> list[Finding]:
    trials = [trial for claim in claims for trial in claim.trials]
    works = (((id(trial), index), work) for trial in trials for index, work in enumerate(trial.works))
    results = dict(grader.grade(works))
    return [
        Finding(
            claim.text,
            [
                f"{trial.subject}: {problem}"
                for trial in claim.trials
                for problem in trial.judge(*(results[id(trial), index] for index in range(len(trial.works))))
            ],
        )
        for claim in claims
    ]


def _grade_afresh(assignment: Assignment, work: Job) -> Result:
    """With a judge of its own, which imports the tests and generates their inputs anew."""
    with AssignmentGrader(assignment, _UNCONFINED, jobs=1) as grader:
        [(_, result)] = grader.grade([(None, work)])
    return result


def _grade_as_released(assignment: Assignment, files: dict[str, bytes], work: Job) -> Result:
    with TemporaryDirectory(prefix="autograder-") as scratch:
        folder = Path(scratch, "released")
        write_tree(folder, files)
        try:
            result = _grade_afresh(load_released(folder), work)
        except AssignmentError as error:
            result = Result(Status.FAULT, reason=str(error))
        return replace(result, reason=result.reason.replace(str(folder.resolve()), str(assignment.folder)))

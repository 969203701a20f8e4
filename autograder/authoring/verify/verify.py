"""Evidence that an assignment is fair and strong: submissions whose grades are known get those grades."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.confinement import confinement_for
from autograder.authoring.release.contents import release_files
from autograder.authoring.solution import Solution
from autograder.authoring.verify.claims import Claim, Claims
from autograder.authoring.verify.leaks import find_leaks, find_shown_keys
from autograder.authoring.verify.lint import (
    dependent_tests,
    miscounted_tests,
    nothing_to_fill_in,
    starter_gaps,
    unknown_bans,
)
from autograder.authoring.verify.mutation import Mutation, run_mutation
from autograder.authoring.verify.submissions import Submissions
from autograder.course import Assignment
from autograder.course.assignment import PUBLIC_TESTS
from autograder.course.released import load_released
from autograder.errors import AssignmentError
from autograder.files import write_tree
from autograder.judge.grader import AssignmentGrader
from autograder.results import Question, Result, Status
from autograder.workers.grader import Job

LEAST_SCORE = Fraction(4, 5)


class Finding(NamedTuple):
    claim: str
    problems: list[str]  # none if the claim holds
    required: bool = True  # or else its problems are warnings
    waivable_as: str = ""  # its key under [waive], if it is only about the strength of the tests


class Verification(NamedTuple):
    assignment: Assignment
    questions: tuple[Question, ...]
    findings: list[Finding]
    mutation: Mutation | None
    files: dict[str, bytes]  # the release that the findings are about

    def waiver(self, key: str) -> str:
        """The author's reason for releasing although that claim fails, if there is one."""
        return next((reason for claim, reason in self.assignment.config.waive.items() if claim == key), "")

    def stops_release(self, finding: Finding) -> bool:
        return bool(finding.problems) and finding.required and not self.waiver(finding.waivable_as)

    def mutants_stop_release(self, *, strict: bool) -> bool:
        if self.mutation is None or self.waiver("mutants"):
            return False
        if strict:
            return bool(self.mutation.survivors or self.mutation.stale)
        return self.mutation.score < LEAST_SCORE

    def is_fit(self, *, strict: bool) -> bool:
        return not any(map(self.stops_release, self.findings)) and not self.mutants_stop_release(
            strict=strict
        )


def verify(assignment: Assignment, *, jobs: int | None = None, mutate: bool = True) -> Verification:
    assignment.outline()  # a fault in the reference's text shows before any process starts
    with AssignmentGrader(assignment, confinement_for(assignment), jobs=jobs) as grader:
        questions = grader.questions
        solution = Solution(assignment, [question.id for question in questions])
        files = release_files(solution, questions, grader.limits)
        made = Submissions(solution)
        findings = _by_grading(grader, solution, made, files) if questions else []
        # A mutant counts as caught when it loses marks, which means nothing if the reference does too.
        is_worthwhile = mutate and findings and not findings[0].problems
        mutation = run_mutation(grader, solution, made) if is_worthwhile else None
    findings += _by_reading(solution, questions, files)
    return Verification(assignment, questions, findings, mutation, files)


def _by_grading(
    grader: AssignmentGrader, solution: Solution, made: Submissions, files: dict[str, bytes]
) -> list[Finding]:
    assignment, claims = solution.assignment, Claims(solution, made, grader.limits)
    with ThreadPoolExecutor() as aside:
        released = aside.submit(_grade_as_released, assignment, files, made.reference)
        second_run = aside.submit(_grade_afresh, assignment, made.wrong())
        findings = _test_claims(grader, list(claims))
        [(_, first_run)] = grader.grade([(None, made.wrong())])
        return [
            *findings,
            Finding("Two runs agree", claims.differences(first_run, second_run.result())),
            Finding("The public tests run without the reference", claims.losses(released.result())),
        ]


def _by_reading(
    solution: Solution, questions: tuple[Question, ...], files: dict[str, bytes]
) -> list[Finding]:
    assignment = solution.assignment
    others = "the earlier answers right" if assignment.config.follow_through else "the other answers absent"
    findings = [
        Finding(f"Each question can be earned with {others}", list(dependent_tests(solution))),
        Finding(
            "The release holds no solution code, key, hidden test or mistake", find_leaks(solution, files)
        ),
        Finding("Every test counts, once", list(miscounted_tests(assignment, questions))),
        Finding("The starter states each question, and has the helpers", list(starter_gaps(solution)), False),
    ]
    if empty := list(nothing_to_fill_in(solution)):
        findings.append(Finding("Each question has something to fill in", empty, waivable_as="non_answers"))
    if keys := find_shown_keys(solution, files):
        findings.append(Finding("No public test or prompt shows a key", keys, waivable_as="quiz_options"))
    if assignment.config.packages.forbidden:
        findings.append(Finding("Every forbidden name exists", list(unknown_bans(assignment))))
    return findings


def _test_claims(grader: AssignmentGrader, claims: list[Claim]) -> list[Finding]:
    experiments = [experiment for claim in claims for experiment in claim.experiments]
    jobs = (((id(each), index), job) for each in experiments for index, job in enumerate(each.jobs))
    results = dict(grader.grade(jobs))
    return [
        Finding(
            claim.text,
            [
                f"{each.subject}: {problem}"
                for each in claim.experiments
                for problem in each.problems(*(results[id(each), index] for index in range(len(each.jobs))))
            ],
            claim.required,
            claim.waivable_as,
        )
        for claim in claims
    ]


def _grade_afresh(assignment: Assignment, job: Job) -> Result:
    """With a judge of its own, which imports the tests and generates their inputs anew."""
    with AssignmentGrader(assignment, confinement_for(assignment), jobs=1) as grader:
        [(_, result)] = grader.grade([(None, job)])
    return result


def _grade_as_released(assignment: Assignment, files: dict[str, bytes], job: Job) -> Result:
    if PUBLIC_TESTS not in files:
        return Result(Status.GRADED)
    with TemporaryDirectory(prefix="autograder-") as scratch:
        folder = Path(scratch, "released")
        write_tree(folder, files)
        try:
            result = _grade_afresh(load_released(folder), job)
        except AssignmentError as error:
            result = Result(Status.FAULT, reason=str(error))
        return replace(result, reason=result.reason.replace(str(folder.resolve()), str(assignment.folder)))

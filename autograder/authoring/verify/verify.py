"""Evidence that an assignment is fair and strong: submissions whose grades are known get those grades."""

from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.release.contents import release_files
from autograder.authoring.solution import Solution
from autograder.authoring.verify.claims import Claim, Claims
from autograder.authoring.verify.grader import VerifyingGrader
from autograder.authoring.verify.leaks import find_leaks, find_repeats, find_shown_keys
from autograder.authoring.verify.lint import (
    dependent_tests,
    miscounted_tests,
    nothing_to_fill_in,
    starter_gaps,
    unknown_bans,
)
from autograder.authoring.verify.missing_code import missing_code
from autograder.authoring.verify.mutation import Mutation, run_mutation
from autograder.authoring.verify.submissions import Submissions
from autograder.course import Assignment
from autograder.course.assignment import PUBLIC_TESTS
from autograder.course.released import load_released
from autograder.files import write_tree
from autograder.results import Question

LEAST_SCORE = Fraction(4, 5)
_QUICK_INPUTS = 5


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
    is_whole: bool = True  # or else only the quick claims were tested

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


def verify(
    assignment: Assignment, *, jobs: int | None = None, mutate: bool = True, seal: bool = False
) -> Verification:
    """With `seal`, the files get the known mistakes in the form that students' `check` reads."""
    assignment.outline()  # a fault in the reference's text shows before any process starts
    with VerifyingGrader(assignment, jobs) as grader:
        solution, files = _release_of(assignment, grader)
        findings, mutation, hints = [], None, {}
        if grader.questions:
            made = Submissions(solution)
            claims = Claims(solution, made, grader)
            parts = claims.about_reference, claims.about_right_answers, claims.about_non_answers
            findings = _test_claims(
                grader, [claim for part in (*parts, claims.about_mistakes) for claim in part()]
            )
            # A mutant counts as caught when it loses marks, which means nothing if the reference does too.
            mutation = run_mutation(grader, solution, made) if mutate and not findings[0].problems else None
            hints = _sealed_hints(grader) if seal else {}
            findings += _by_grading_afresh(grader, assignment, claims, made, files)
    findings += _by_reading(solution, grader.questions, files)
    return Verification(assignment, grader.questions, findings, mutation, files | hints)


def verify_quickly(assignment: Assignment, most_inputs: int | None = _QUICK_INPUTS) -> Verification:
    """The reference, the non-answers and all that needs no grading, with a few inputs of each property."""
    assignment.outline()
    with VerifyingGrader(assignment, 1, most_inputs) as grader:
        solution, files = _release_of(assignment, grader)
        findings = []
        if grader.questions:
            claims = Claims(solution, Submissions(solution), grader)
            findings = _test_claims(grader, [*claims.about_reference(), *claims.about_non_answers()])
    verification = Verification(assignment, grader.questions, findings, None, files, is_whole=False)
    if most_inputs and any(each.waivable_as and verification.stops_release(each) for each in findings):
        return verify_quickly(assignment, None)  # a later input may catch that non-answer
    return verification._replace(findings=findings + _by_reading(solution, grader.questions, files))


def _release_of(assignment: Assignment, grader: VerifyingGrader) -> tuple[Solution, dict[str, bytes]]:
    solution = Solution(assignment, [question.id for question in grader.questions])
    return solution, release_files(solution, grader.questions, grader.limits)


def _sealed_hints(grader: VerifyingGrader) -> dict[str, bytes]:
    from autograder.judge.feedback import sealed  # late, as it imports pytest and Hypothesis

    return {sealed.FILE: grader.sealed_mistakes()}


def _by_grading_afresh(
    grader: VerifyingGrader,
    assignment: Assignment,
    claims: Claims,
    made: Submissions,
    files: dict[str, bytes],
) -> list[Finding]:
    [first_run] = grader.grade_all([made.wrong()])
    with TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "released").resolve()
        write_tree(folder, files)
        jobs = [(assignment, replace(made.wrong(), limits=grader.limits))]
        jobs += [(load_released(folder), made.reference)] if PUBLIC_TESTS in files else []
        second_run, *released = grader.grade_afresh(jobs)
    losses = [
        loss.replace(str(folder), str(assignment.folder)) for each in released for loss in claims.losses(each)
    ]
    return [
        Finding("Two runs agree", claims.differences(first_run, second_run)),
        Finding("The public tests run without the reference", losses),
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
    if reasons := assignment.config.accepted_repeats:
        repeats = [
            f"{text}. Accepted: {reasons[key]}"
            for key, text in find_repeats(solution, files)
            if key in reasons
        ]
        findings.append(Finding("No public test or given cell repeats a solution", repeats, required=False))
    if missing := missing_code(solution, files):
        findings.append(Finding("The release holds all that it imports from the reference", missing))
    if empty := list(nothing_to_fill_in(solution)):
        findings.append(Finding("Each question has something to fill in", empty, waivable_as="non_answers"))
    if keys := find_shown_keys(solution, files):
        findings.append(Finding("No public test or prompt shows a key", keys, waivable_as="quiz_options"))
    if assignment.config.packages.forbidden:
        findings.append(Finding("Every forbidden name exists", list(unknown_bans(assignment))))
    return findings


def _test_claims(grader: VerifyingGrader, claims: list[Claim]) -> list[Finding]:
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

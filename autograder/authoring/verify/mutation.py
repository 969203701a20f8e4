"""Grades the reference's mutants, and sorts them into caught, equivalent and surviving."""

import ast
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.solution import Solution
from autograder.authoring.verify.equivalents import EQUIVALENTS, read_equivalents
from autograder.authoring.verify.mutants import Change, Mutant, mutants
from autograder.authoring.verify.submissions import Submissions
from autograder.errors import AssignmentError
from autograder.judge.grader import AssignmentGrader
from autograder.results import Result, Status
from autograder.workers.grader import Job

# Where the reference needs under a tenth of a second a call, a mutant that takes five times that has hung.
_QUICK_CALL = 0.1
_HUNG_CALL = 0.5


class Mutation(NamedTuple):
    markings: Path  # `equivalent.toml`
    caught: int
    equivalent: int
    survivors: list[Mutant]
    stale: list[tuple[int, Change, str]]  # the marking's line, its change, and why it is stale
    good_enough: int = 0  # those that still reach the top of a sliding scale, which is all that it asks

    @property
    def score(self) -> Fraction:
        return Fraction(self.caught, self.caught + len(self.survivors)) if self.survivors else Fraction(1)


def run_mutation(grader: AssignmentGrader, solution: Solution, made: Submissions) -> Mutation:
    markings = solution.code.folder / EQUIVALENTS
    marked, every = read_equivalents(markings), mutants(solution)
    quick = _quick_questions(grader, made.reference)
    tight = replace(grader.limits, call_seconds=min(grader.limits.call_seconds, _HUNG_CALL))

    def job(mutant: Mutant, question: str) -> Job:
        limits = tight if question in quick else grader.limits
        return replace(made.changed(mutant.part, mutant.source, question), limits=limits, stop_early=True)

    # One question a round, so that no mutant is run on a second question once the first has caught it.
    alive = every
    for turn in range(len(solution.questions)):
        due = [mutant for mutant in alive if turn < len(mutant.questions)]
        results = grader.grade((mutant, job(mutant, mutant.questions[turn])) for mutant in due)
        caught = {mutant for mutant, result in results if _is_caught(mutant, result)}
        alive = [mutant for mutant in alive if mutant not in caught]

    existing, surviving = {mutant.change for mutant in every}, {mutant.change for mutant in alive}
    stale = [
        (line, change, "the tests catch this mutant" if change in existing else "there is no such mutant")
        for change, line in marked.items()
        if change not in surviving
    ]
    unexplained = [mutant for mutant in alive if mutant.change not in marked]
    scaled = _on_a_sliding_scale(solution)
    survivors = [mutant for mutant in unexplained if mutant.questions[0] not in scaled]
    equivalent, good_enough = len(alive) - len(unexplained), len(unexplained) - len(survivors)
    return Mutation(markings, len(every) - len(alive), equivalent, survivors, stale, good_enough)


def _on_a_sliding_scale(solution: Solution) -> set[str]:
    return {
        question
        for question, nodes in solution.assignment.test_code.items()
        if any(isinstance(node, ast.Name) and node.id == "partial_credit" for node in nodes)
    }


def _quick_questions(grader: AssignmentGrader, reference: Job) -> set[str]:
    """Found by a limit on CPU time and not by a clock, so that a busy machine finds the same ones."""
    probe = replace(reference, limits=replace(grader.limits, call_seconds=_QUICK_CALL), stop_early=True)
    results = grader.grade((each.id, replace(probe, questions=(each.id,))) for each in grader.questions)
    return {question for question, result in results if result.questions and not _has_failure(result)}


def _is_caught(mutant: Mutant, result: Result) -> bool:
    if result.status is Status.FAULT:
        raise AssignmentError(
            f"{mutant.place}: grading broke down on the mutant `{mutant.change.after}`: {result.reason}"
        )
    return not result.questions or _has_failure(result)


def _has_failure(result: Result) -> bool:
    return any(not verdict.passed for question in result.questions for verdict in question.verdicts)

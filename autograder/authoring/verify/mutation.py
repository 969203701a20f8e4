"""Grades the reference's mutants, and sorts them into caught, equivalent and surviving."""

import ast
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.solution import Solution
from autograder.authoring.verify.equivalents import EQUIVALENTS, read_equivalents
from autograder.authoring.verify.grader import UNSEEN_SECONDS, VerifyingGrader
from autograder.authoring.verify.mutants import Change, Mutant, mutants
from autograder.authoring.verify.submissions import Submissions
from autograder.errors import AssignmentError
from autograder.limits import Limits
from autograder.results import Result, Status
from autograder.workers.grader import Job

_HUNG = 5  # a mutant that takes this many times as long as the reference's slowest call or statement has hung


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


def run_mutation(grader: VerifyingGrader, solution: Solution, made: Submissions) -> Mutation:
    markings = solution.code.folder / EQUIVALENTS
    marked, every = read_equivalents(markings), mutants(solution)
    limits = _tight_limits(grader)

    def job(mutant: Mutant, question: str) -> Job:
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


def _tight_limits(grader: VerifyingGrader) -> Limits:
    """In CPU time, so that a busy machine catches the same mutants."""
    limits, needs = grader.limits, grader.reference_needs
    call = min(limits.call_seconds, _HUNG * (needs.call_seconds + UNSEEN_SECONDS))
    statement = min(limits.load_seconds, max(1, _HUNG * (needs.statement_seconds + UNSEEN_SECONDS)))
    return replace(limits, call_seconds=call, load_seconds=statement, first_try_seconds=max(call, statement))


def _is_caught(mutant: Mutant, result: Result) -> bool:
    if result.status is Status.FAULT:
        raise AssignmentError(
            f"{mutant.place}: grading broke down on the mutant `{mutant.change.after}`: {result.reason}"
        )
    return not result.questions or _has_failure(result)


def _has_failure(result: Result) -> bool:
    return any(not verdict.passed for question in result.questions for verdict in question.verdicts)

"""Grades the reference's mutants, and sorts them by their fate."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.solution import Solution
from autograder.authoring.verify.equivalents import EQUIVALENTS, read_equivalents
from autograder.authoring.verify.mutants import Change, Mutant, mutants
from autograder.errors import AssignmentError
from autograder.limits import Limits
from autograder.results import Result, Status
from autograder.workers.grader import Grader, Job

# Where the reference needs under a tenth of a second a call, a mutant that takes five times that has hung.
_QUICK_CALL = 0.1
_HUNG_CALL = 0.5


class Mutation(NamedTuple):
    solution: Path
    caught: int
    equivalent: int
    survivors: list[Mutant]
    stale: list[tuple[int, Change, str]]  # the marking's line, its change, and why it is stale

    @property
    def markings(self) -> Path:
        return self.solution.with_name(EQUIVALENTS)

    @property
    def score(self) -> Fraction:
        return Fraction(self.caught, self.caught + len(self.survivors)) if self.survivors else Fraction(1)


def run_mutation(grader: Grader, solution: Solution, reference: Job, limits: Limits) -> Mutation:
    marked = read_equivalents(solution.path.with_name(EQUIVALENTS))
    every = mutants(solution)
    quick = _quick_questions(grader, reference, limits)
    tight = replace(limits, call_seconds=min(limits.call_seconds, _HUNG_CALL))

    def work(mutant: Mutant, question: str) -> Job:
        files = {**reference.files, solution.path.name: mutant.source.encode()}
        allowed = tight if question in quick else limits
        return replace(reference, files=files, questions=(question,), limits=allowed, stop_early=True)

    # One question a round, so that no mutant is run on a second question once the first has caught it.
    alive = every
    for turn in range(len(solution.answers)):
        due = [mutant for mutant in alive if turn < len(mutant.questions)]
        results = grader.grade((mutant, work(mutant, mutant.questions[turn])) for mutant in due)
        caught = {mutant for mutant, result in results if _is_caught(mutant, result, solution.path)}
        alive = [mutant for mutant in alive if mutant not in caught]

    existing, surviving = {mutant.change for mutant in every}, {mutant.change for mutant in alive}
    stale = [
        (line, change, "the tests catch this mutant" if change in existing else "there is no such mutant")
        for change, line in marked.items()
        if change not in surviving
    ]
    survivors = [mutant for mutant in alive if mutant.change not in marked]
    return Mutation(solution.path, len(every) - len(alive), len(alive) - len(survivors), survivors, stale)


def _quick_questions(grader: Grader, reference: Job, limits: Limits) -> set[str]:
    """Found by a limit on CPU time and not by a clock, so that a busy machine finds the same ones."""
    probe = replace(reference, limits=replace(limits, call_seconds=_QUICK_CALL), stop_early=True)
    results = grader.grade((each.id, replace(probe, questions=(each.id,))) for each in grader.questions)
    return {question for question, result in results if result.questions and not _has_failure(result)}


def _is_caught(mutant: Mutant, result: Result, path: Path) -> bool:
    if result.status is Status.FAULT:
        raise AssignmentError(
            f"{path}:{mutant.line}: grading broke down on the mutant `{mutant.change.after}`: {result.reason}"
        )
    return not result.questions or _has_failure(result)


def _has_failure(result: Result) -> bool:
    return any(not verdict.passed for question in result.questions for verdict in question.verdicts)

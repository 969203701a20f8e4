"""A verification, as text for a terminal or a CI log."""

import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from textwrap import indent

from autograder.authoring.verify.equivalents import marking
from autograder.authoring.verify.mutation import Mutation
from autograder.authoring.verify.verify import LEAST_SCORE, Verification
from autograder.results import format_points
from autograder.text import printable


def render_verification(verification: Verification, *, strict: bool) -> str:
    text = "\n".join(_lines(verification, strict))
    return printable(text.replace(f" {Path.cwd()}{os.sep}", " "))


def _lines(verification: Verification, strict: bool) -> Iterator[str]:
    tests = [test for question in verification.questions for test in question.tests]
    hidden = sum((test.points for test in tests if test.hidden), Fraction(0))
    total = sum((test.points for test in tests), Fraction(0))
    name = verification.assignment.name
    yield f"{name}: {len(tests)} tests, {format_points(total)} points, {format_points(hidden)} of them hidden"
    for claim, problems, required in verification.findings:
        label = "ok  " if not problems else "FAIL" if required else "warn"
        yield f"  {label}  {claim}"
        for problem in problems:
            yield " " * 8 + problem.replace("\n", "\n" + " " * 12)
    if verification.mutation is None:
        yield "  skip  Mutants"
    else:
        yield from _mutation_lines(verification.mutation, strict)
    yield f"{name} is {'fit' if verification.is_fit(strict=strict) else 'NOT fit'} to release."


def _mutation_lines(mutation: Mutation, strict: bool) -> Iterator[str]:
    clean = not mutation.survivors and not mutation.stale
    label = "ok  " if clean else "FAIL" if strict or mutation.score < LEAST_SCORE else "warn"
    needed = "" if clean else f", {100 if strict else LEAST_SCORE * 100}% needed"
    yield (
        f"  {label}  Mutants: {mutation.caught} of {mutation.caught + len(mutation.survivors)} caught "
        f"({int(mutation.score * 100)}%{needed}); {mutation.equivalent} marked equivalent"
    )
    for mutant in mutation.survivors:
        yield f"        {mutation.solution}:{mutant.line}: {mutant.change.where} keeps full marks with:"
        yield f"            - {mutant.change.before}\n            + {mutant.change.after}"
    for line, change, why in mutation.stale:
        yield f"        {mutation.markings}:{line}: stale, as {why}. Delete it: {change.after}"
    if mutation.survivors:
        yield "        Add a test that catches each. If one is a right answer too, copy its entry to"
        yield f"        {mutation.markings} and give the reason:\n"
        yield from (indent(marking(mutant.change), " " * 8) for mutant in mutation.survivors)

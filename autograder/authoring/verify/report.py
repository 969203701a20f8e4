"""A verification, as text for a terminal or a CI log."""

import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from textwrap import indent

from autograder.authoring.verify.equivalents import marking
from autograder.authoring.verify.mutation import Mutation
from autograder.authoring.verify.verify import LEAST_SCORE, Verification
from autograder.reports.wording import count
from autograder.results import format_points
from autograder.text import printable

_NOT_QUICK = "Mutants, known mistakes, alternatives, other types, a second run, and most inputs of properties"


def render_verification(verification: Verification, *, strict: bool) -> str:
    text = "\n".join(_lines(verification, strict))
    return printable(text.replace(f" {Path.cwd()}{os.sep}", " "))


def _lines(verification: Verification, strict: bool) -> Iterator[str]:
    tests = [test for question in verification.questions for test in question.tests]
    hidden = sum((test.points for test in tests if test.hidden), Fraction(0))
    total = sum((test.points for test in tests), Fraction(0))
    name = verification.assignment.name
    by_hand = sum(verification.assignment.config.manual.values())
    summary = (
        f"{count(len(tests), 'test')}, {format_points(total)} points, {format_points(hidden)} of them hidden"
    )
    yield f"{name}: {summary}" + (f"; {by_hand:g} more marked by hand" if by_hand else "")
    for finding in verification.findings:
        label = "ok  " if not finding.problems else "FAIL" if verification.stops_release(finding) else "warn"
        yield f"  {label}  {finding.claim}"
        for problem in finding.problems:
            yield " " * 8 + problem.replace("\n", "\n" + " " * 12)
        if finding.problems and finding.waivable_as:
            yield _waiver_line(verification, finding.waivable_as)
    if verification.mutation:
        yield from _mutation_lines(verification, verification.mutation, strict)
    elif tests:
        yield "  skip  Mutants" if verification.is_whole else f"  skip  {_NOT_QUICK}"
    if not verification.is_fit(strict=strict):
        yield f"{name} is NOT fit to release."
    else:
        yield f"{name} is fit to release." if verification.is_whole else f"{name} passes the quick checks."


def _waiver_line(verification: Verification, key: str) -> str:
    if reason := verification.waiver(key):
        return f"        Waived: {reason}"
    return f'        To release all the same, put `{key} = "your reason"` under [waive] in assignment.toml.'


def _mutation_lines(verification: Verification, mutation: Mutation, strict: bool) -> Iterator[str]:
    clean = not mutation.survivors and not mutation.stale
    stops = verification.mutants_stop_release(strict=strict)
    needed = "" if clean else f", {100 if strict else LEAST_SCORE * 100}% needed"
    scaled = f"; {mutation.good_enough} still at the top of a sliding scale" if mutation.good_enough else ""
    yield (
        f"  {'ok  ' if clean else 'FAIL' if stops else 'warn'}  Mutants: {mutation.caught} of "
        f"{mutation.caught + len(mutation.survivors)} caught ({int(mutation.score * 100)}%{needed}); "
        f"{mutation.equivalent} marked equivalent{scaled}"
    )
    if stops or (not clean and verification.waiver("mutants")):
        yield _waiver_line(verification, "mutants")
    for mutant in mutation.survivors:
        yield f"        {mutant.place}: {mutant.change.where} keeps full marks with:"
        yield f"            - {mutant.change.before}\n            + {mutant.change.after}"
    for line, change, why in mutation.stale:
        yield f"        {mutation.markings}:{line}: stale, as {why}. Delete it: {change.after}"
    if mutation.survivors and not verification.waiver("mutants"):
        yield "        Add a test that catches each. If one is a right answer too, copy its entry to"
        yield f"        {mutation.markings} and give the reason:\n"
        yield from (indent(marking(mutant.change), " " * 8) for mutant in mutation.survivors)

"""`autograder verify`."""

import sys
from pathlib import Path

import click

from autograder.cli.parameters import PATH, jobs
from autograder.errors import AssignmentError

strict = click.option(
    "--strict", is_flag=True, help="Fail on any surviving mutant or stale entry in equivalent.toml."
)


@click.command()
@click.argument("assignments", type=PATH, nargs=-1, required=True, help="Folders such as assignments/NAME.")
@click.option("--quick", is_flag=True, help="While you edit: try only the reference and non-answers.")
@strict
@jobs
def verify(assignments: tuple[Path, ...], quick: bool, strict: bool, jobs: int | None) -> None:
    """Prove that assignments are fair and strong enough to release."""
    from autograder.authoring.verify.report import render_verification
    from autograder.authoring.verify.verify import verify, verify_quickly
    from autograder.course import load_assignment
    from autograder.reports.terminal import print_line

    refuse_both(quick, strict)
    unfit = []
    for folder in assignments:
        try:
            assignment = load_assignment(folder)
            verification = verify_quickly(assignment) if quick else verify(assignment, jobs=jobs)
        except AssignmentError as error:
            print_line(f"error: {error}\n{folder} is NOT fit to release.\n")
            unfit.append(folder)
            continue
        print_line(render_verification(verification, strict=strict) + "\n")
        if not verification.is_fit(strict=strict):
            unfit.append(folder)
    if unfit and len(assignments) > 1:
        print_line(f"Not fit to release: {', '.join(map(str, unfit))}")
    if unfit:
        print_line(f"To look at a starter: autograder release {unfit[0]} --draft --out DIR")
    sys.exit(1 if unfit else 0)


def refuse_both(quick: bool, strict: bool) -> None:
    if quick and strict:
        raise click.UsageError("--strict judges the mutants, which --quick skips.")

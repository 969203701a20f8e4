"""`autograder grade`."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import InputError


def grade(
    assignment: Annotated[Path, typer.Argument(help="A folder such as assignments/NAME, or an otter zip.")],
    out: Annotated[Path, typer.Option(help="The folder for grades.csv, report.html and feedback pages.")],
    submissions: Annotated[
        Path | None,
        typer.Argument(help="A folder, an LMS zip or one file. Leave it out to regrade what --out holds."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Grade this many at once. By default, one a core.")
    ] = None,
    reveal: Annotated[
        bool | None,
        typer.Option(
            "--reveal/--no-reveal", help="Show students the inputs of hidden tests. Later runs remember it."
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="With --reveal: even while an extension runs.")] = False,
    roster: Annotated[
        Path | None, typer.Option(help="A class list or LMS gradebook export. Later runs remember it.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Count only this download, and none graded into --out before.")
    ] = False,
    lms: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="The LMS that the download is from, or `none`. By default its names tell."
        ),
    ] = "",
    encoding: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Of tables that are not UTF-8 or UTF-16, such as cp1252. Later runs remember it.",
        ),
    ] = "",
    earlier: Annotated[
        list[Path] | None,
        typer.Option(
            help="Another year's output folder or download, to seek similar work in. It is remembered."
        ),
    ] = None,
    no_sandbox: Annotated[
        bool,
        typer.Option("--no-sandbox", help="Run student code with all your rights. Only if you trust it."),
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this private Dask cluster.")
    ] = None,
) -> None:
    """Grade a class. Run it again at any time: only what changed is graded."""
    from autograder.grading.gradable import open_gradable
    from autograder.grading.run import grade_class
    from autograder.reports.progress import print_plain, progress_bar

    if submissions is None and (roster or replace or lms):
        raise InputError("--roster, --replace and --lms need SUBMISSIONS too.")
    if out.resolve().is_relative_to(assignment.resolve()):
        raise InputError("Choose an --out outside the assignment's folder, which is released to students.")
    private = tuple(path.resolve() for path in (submissions, out, roster, *(earlier or ())) if path)
    gradable = open_gradable(assignment, private, jobs, scheduler, sandboxed=not no_sandbox)
    with progress_bar() as (progress, ask):
        summary = grade_class(
            gradable,
            submissions,
            out,
            roster=roster,
            whole_class=replace,
            reveal=reveal,
            encoding=encoding,
            lms=lms,
            earlier=earlier or None,
            progress=progress,
            confirm=lambda question: yes or ask(question),
        )
    gc.freeze()  # or Python would search every record of the class again when it exits
    from autograder.reports.conclusion import conclusion, fault_message

    print_plain("\n".join(conclusion(summary, out)))
    if message := fault_message(summary):
        print(f"error: {message}", file=sys.stderr)
        raise typer.Exit(1)

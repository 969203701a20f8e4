"""`autograder grade`."""

import gc
import sys
from pathlib import Path

import click

from autograder.cli.parameters import PATH, jobs
from autograder.errors import InputError


@click.command()
@click.argument("assignment", type=PATH, help="A folder such as assignments/NAME, or an otter zip.")
@click.argument(
    "submissions",
    type=PATH,
    required=False,
    help="A folder, an LMS zip or one file. Leave it out to regrade what --out holds.",
)
@click.option(
    "--out", type=PATH, required=True, help="The folder for grades.csv, report.html and feedback pages."
)
@jobs
@click.option(
    "--reveal/--no-reveal",
    default=None,
    help="Show students the inputs of hidden tests. Later runs remember it.",
)
@click.option("--yes", is_flag=True, help="With --reveal: even while an extension runs.")
@click.option("--roster", type=PATH, help="A class list or LMS gradebook export. Later runs remember it.")
@click.option("--replace", is_flag=True, help="Count only this download, and none graded into --out before.")
@click.option(
    "--lms",
    default="",
    metavar="NAME",
    help="The LMS that the download is from, or `none`. By default its names tell.",
)
@click.option(
    "--encoding",
    default="",
    metavar="NAME",
    help="Of tables that are not UTF-8 or UTF-16, such as cp1252. Later runs remember it.",
)
@click.option(
    "--earlier",
    type=PATH,
    multiple=True,
    default=(),
    help="Another year's output folder or download, to seek similar work in. It is remembered.",
)
@click.option(
    "--no-sandbox", is_flag=True, help="Run student code with all your rights. Only if you trust it."
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this private Dask cluster.")
def grade(
    assignment: Path,
    submissions: Path | None,
    out: Path,
    jobs: int | None,
    reveal: bool | None,
    yes: bool,
    roster: Path | None,
    replace: bool,
    lms: str,
    encoding: str,
    earlier: tuple[Path, ...],
    no_sandbox: bool,
    scheduler: str | None,
) -> None:
    """Grade a class. Run it again at any time: only what changed is graded."""
    from autograder.grading.gradable import open_gradable
    from autograder.grading.run import grade_class
    from autograder.reports.progress import print_plain, progress_bar

    if submissions is None and (roster or replace or lms):
        raise InputError("--roster, --replace and --lms need SUBMISSIONS too.")
    if out.resolve().is_relative_to(assignment.resolve()):
        raise InputError("Choose an --out outside the assignment's folder, which is released to students.")
    private = tuple(path.resolve() for path in (submissions, out, roster, *earlier) if path)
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
            earlier=list(earlier) or None,
            progress=progress,
            confirm=lambda question: yes or ask(question),
        )
    gc.freeze()  # or Python would search every record of the class again when it exits
    from autograder.reports.conclusion import conclusion, fault_message

    print_plain("\n".join(conclusion(summary, out)))
    if message := fault_message(summary):
        print(f"error: {message}", file=sys.stderr)
        sys.exit(1)

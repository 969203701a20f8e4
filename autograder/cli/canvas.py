"""`autograder canvas`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from autograder.cli.extra import require_extra
from autograder.cli.grade import grade
from autograder.errors import InputError
from autograder.text import printable

canvas = typer.Typer(
    help="Pull work from Canvas and push grades back. Set CANVAS_URL and CANVAS_TOKEN first.",
    no_args_is_help=True,
)


@canvas.command()
def pull(
    assignment: Annotated[Path, Argument(help="A folder such as assignments/NAME, or an otter zip.")],
    out: Annotated[Path, Option(help="The folder for this assignment's grades.")],
    url: Annotated[str, Option(help="The assignment's address in Canvas. Later runs remember it.")] = "",
    then_grade: Annotated[bool, Option("--grade", help="Then grade what is new.")] = False,
) -> None:
    """Fetch the roster, groups, each student's due date and every attempt."""
    require_extra("Canvas", "httpx")
    from autograder.canvas import pull
    from autograder.grading.gradable import open_gradable

    line, has_work = pull.pull(out, url, open_gradable(assignment).policy, "Canvas")
    print(printable(line))
    if has_work and then_grade:
        grade(assignment, out)
    elif has_work:
        print(printable(f"Next: autograder grade {assignment} --out {out}"))


@canvas.command()
def push(
    out: Annotated[Path, Argument(help="The folder that was pulled into and graded.")],
    yes: Annotated[bool, Option("--yes", help="Do not ask, as in a scheduled run.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False,
    plan: Annotated[str, Option(metavar="CODE", help="Say yes to just what a --dry-run showed.")] = "",
    scale: Annotated[
        bool | None, Option("--scale/--no-scale", help="Whether to convert to Canvas's total.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace grades that were set in Canvas.")] = False,
) -> None:
    """Show what would change in Canvas, and on a yes send the grades and feedback pages."""
    require_extra("Canvas", "httpx")
    from autograder.canvas import push

    def agree(code: str) -> bool:
        if dry_run:
            print(f"To send just this, use --plan {code}")
            return False
        if plan and plan != code:
            raise InputError("Nothing was sent, as this is no longer what was shown. Look again.")
        if not (yes or plan or sys.stdin.isatty()):
            raise InputError("Nothing was sent. There is no terminal to ask in, so give --yes.")
        return bool(yes or plan) or typer.confirm("Send this to Canvas?", abort=True)

    push.push(out, lambda text: print(printable(text), flush=True), agree, scale=scale, overwrite=overwrite)

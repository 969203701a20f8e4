"""`autograder canvas`."""

import sys
from pathlib import Path

import click

from autograder.cli.extra import require_extra
from autograder.cli.grade import grade
from autograder.cli.parameters import PATH
from autograder.errors import InputError
from autograder.text import printable


@click.group()
def canvas() -> None:
    """Pull work from Canvas and push grades back. Set CANVAS_URL and CANVAS_TOKEN first."""


@canvas.command()
@click.argument("assignment", type=PATH, help="A folder such as assignments/NAME, or an otter zip.")
@click.option("--out", type=PATH, required=True, help="The folder for this assignment's grades.")
@click.option("--url", default="", help="The assignment's address in Canvas. Later runs remember it.")
@click.option("--grade", "then_grade", is_flag=True, help="Then grade what is new.")
def pull(assignment: Path, out: Path, url: str, then_grade: bool) -> None:
    """Fetch the roster, groups, each student's due date and every attempt."""
    require_extra("Canvas", "httpx")
    from autograder.canvas import pull
    from autograder.grading.gradable import open_gradable

    line, has_work = pull.pull(out, url, open_gradable(assignment).policy, "Canvas")
    print(printable(line))
    if has_work and then_grade:
        click.get_current_context().invoke(grade, assignment=assignment, out=out)
    elif has_work:
        print(printable(f"Next: autograder grade {assignment} --out {out}"))


@canvas.command()
@click.argument("out", type=PATH, help="The folder that was pulled into and graded.")
@click.option("--yes", is_flag=True, help="Do not ask, as in a scheduled run.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--plan", default="", metavar="CODE", help="Say yes to just what a --dry-run showed.")
@click.option("--scale/--no-scale", default=None, help="Whether to convert to Canvas's total.")
@click.option("--overwrite", is_flag=True, help="Replace grades that were set in Canvas.")
def push(out: Path, yes: bool, dry_run: bool, plan: str, scale: bool | None, overwrite: bool) -> None:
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
        return bool(yes or plan) or click.confirm("Send this to Canvas?", abort=True)

    push.push(out, lambda text: print(printable(text), flush=True), agree, scale=scale, overwrite=overwrite)

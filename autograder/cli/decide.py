"""`autograder decide`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.parameters import graded_folder
from autograder.errors import AutograderError

if TYPE_CHECKING:
    from autograder.grading.deciding import TypedDecisions

_who = click.argument("student", help="As in grades.csv, or by id, email or full name.")
_some = click.argument("student", help="A student, a group, or `all`.")
_ATTEMPT = "As `show` numbers it: 2, or replaced-1."


@click.group()
def decide() -> None:
    """Record a decision on a graded folder, or undo one."""


def _run(out: Path, decision: Callable[["TypedDecisions"], int]) -> None:
    from autograder.grading.deciding import record_and_publish
    from autograder.reports.progress import print_plain

    is_recorded = False
    try:
        for line in record_and_publish(out, decision):
            is_recorded = True
            print_plain(line)
    except AutograderError as error:
        if not is_recorded:
            raise
        # Whoever reads only of an error repeats the command, and `points +2` would then add 4.
        raise type(error)(
            f"{error} The decision is recorded, so do not repeat it: put this right, and run `grade`."
        ) from None


@decide.command()
@click.argument("file", help="A row of grades.csv, a file of a download, or a file on disk.")
@_who
@graded_folder
def give(file: str, student: str, out: Path) -> None:
    """Give work to the student whose it is."""
    _run(out, lambda staff: staff.give(file, student))


@decide.command()
@_who
@click.argument("attempt", help=_ATTEMPT)
@graded_folder
def count(student: str, attempt: str, out: Path) -> None:
    """Choose the attempt that counts."""
    _run(out, lambda staff: staff.count(student, attempt))


@decide.command()
@_who
@click.argument("when", help='Such as "2026-03-07 14:30", in the policy\'s time zone.')
@click.option("--attempt", default="", help=f"{_ATTEMPT} By default, the one that counts.")
@graded_folder
def time(student: str, when: str, attempt: str, out: Path) -> None:
    """Set when work was handed in."""
    _run(out, lambda staff: staff.time(student, when, attempt))


# So that -1 is a number of points, and not an option.
@decide.command(context_settings={"ignore_unknown_options": True})
@_some
@click.argument("points", help="+2 adds, -1 takes away, and 7 sets.")
@click.option("--question", default="", help="By default, the total.")
@click.option("--comment", default="", help="The student sees it.")
@graded_folder
def points(student: str, points: str, question: str, comment: str, out: Path) -> None:
    """Add, take or set points."""
    _run(out, lambda staff: staff.points(student, points, question, comment))


@decide.command()
@_some
@graded_folder
def settle(student: str, out: Path) -> None:
    """Accept a grade as it stands, closing its present flags and doubts."""
    _run(out, lambda staff: staff.settle(student))


@decide.command()
@click.argument("download", help="Its name, or its number in `decide log`.")
@graded_folder
def withdraw(download: str, out: Path) -> None:
    """Leave out a download that was graded by mistake."""
    _run(out, lambda staff: staff.withdraw(download))


@decide.command()
@click.argument("name", help="Such as Europe/London.")
@graded_folder
def zone(name: str, out: Path) -> None:
    """Name the time zone of whoever downloaded Moodle's worksheet."""
    _run(out, lambda staff: staff.zone(name))


@decide.command()
@click.argument("number", type=int, required=False, help="From `decide log`. By default, the last decision.")
@graded_folder
def undo(number: int | None, out: Path) -> None:
    """Take a decision back."""
    _run(out, lambda staff: staff.undo(number))


@decide.command()
@graded_folder
def log(out: Path) -> None:
    """List the downloads, marks and decisions, with their numbers."""
    from autograder.grading.deciding import log_lines
    from autograder.reports.progress import print_plain

    print_plain("\n".join(log_lines(out)))

"""`autograder decide`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from autograder.errors import AutograderError

if TYPE_CHECKING:
    from autograder.grading.deciding import TypedDecisions

decide = typer.Typer(help="Record a decision on a graded folder, or undo one.", no_args_is_help=True)

Out = Annotated[Path, Option(help="The folder that `grade` wrote.")]
Who = Annotated[str, Argument(help="As in grades.csv, or by id, email or full name.")]
Some = Annotated[str, Argument(help="A student, a group, or `all`.")]
_ATTEMPT = "As `show` numbers it: 2, or replaced-1."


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
def give(
    file: Annotated[str, Argument(help="A row of grades.csv, a file of a download, or a file on disk.")],
    student: Who,
    out: Out = Path(),
) -> None:
    """Give work to the student whose it is."""
    _run(out, lambda staff: staff.give(file, student))


@decide.command()
def count(student: Who, attempt: Annotated[str, Argument(help=_ATTEMPT)], out: Out = Path()) -> None:
    """Choose the attempt that counts."""
    _run(out, lambda staff: staff.count(student, attempt))


@decide.command()
def time(
    student: Who,
    when: Annotated[str, Argument(help='Such as "2026-03-07 14:30", in the policy\'s time zone.')],
    attempt: Annotated[str, Option(help=f"{_ATTEMPT} By default, the one that counts.")] = "",
    out: Out = Path(),
) -> None:
    """Set when work was handed in."""
    _run(out, lambda staff: staff.time(student, when, attempt))


# So that -1 is a number of points, and not an option.
@decide.command(context_settings={"ignore_unknown_options": True})
def points(
    student: Some,
    points: Annotated[str, Argument(help="+2 adds, -1 takes away, and 7 sets.")],
    question: Annotated[str, Option(help="By default, the total.")] = "",
    comment: Annotated[str, Option(help="The student sees it.")] = "",
    out: Out = Path(),
) -> None:
    """Add, take or set points."""
    _run(out, lambda staff: staff.points(student, points, question, comment))


@decide.command()
def settle(student: Some, out: Out = Path()) -> None:
    """Accept a grade as it stands, closing its present flags and doubts."""
    _run(out, lambda staff: staff.settle(student))


@decide.command()
def withdraw(
    download: Annotated[str, Argument(help="Its name, or its number in `decide log`.")], out: Out = Path()
) -> None:
    """Leave out a download that was graded by mistake."""
    _run(out, lambda staff: staff.withdraw(download))


@decide.command()
def zone(name: Annotated[str, Argument(help="Such as Europe/London.")], out: Out = Path()) -> None:
    """Name the time zone of whoever downloaded Moodle's worksheet."""
    _run(out, lambda staff: staff.zone(name))


@decide.command()
def undo(
    number: Annotated[int | None, Argument(help="From `decide log`. By default, the last decision.")] = None,
    out: Out = Path(),
) -> None:
    """Take a decision back."""
    _run(out, lambda staff: staff.undo(number))


@decide.command()
def log(out: Out = Path()) -> None:
    """List the downloads, marks and decisions, with their numbers."""
    from autograder.grading.deciding import log_lines
    from autograder.reports.progress import print_plain

    print_plain("\n".join(log_lines(out)))

"""`autograder submit`."""

from pathlib import Path
from typing import Annotated

import typer


def submit(
    file: Annotated[
        Path | None,
        typer.Argument(help="Your .py or .ipynb file.", show_default="the one that you have edited"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The zip to make.", show_default="NAME-submission.zip")
    ] = None,
) -> None:
    """Check your saved work, and pack it into a zip to hand in."""
    from autograder.course.released import find_released
    from autograder.student.saved_work import find_work
    from autograder.student.submit import submit_work

    assignment = find_released(Path.cwd(), *([file.parent] if file else []))
    submit_work(assignment, find_work(assignment, file), out)

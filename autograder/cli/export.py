"""`autograder export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autograder.text import printable


def export(
    out: Annotated[Path, Argument(help="The folder that `grade` wrote.")],
    gradebook: Annotated[
        Path | None, Argument(help="The LMS's export of its gradebook, or Moodle's grading worksheet.")
    ] = None,
    column: Annotated[
        str | None, Option(help="The column to fill in. By default, the one with the assignment's title.")
    ] = None,
    scale: Annotated[
        bool | None, Option("--scale/--no-scale", help="Whether to convert to the column's own total.")
    ] = None,
    missing_zero: Annotated[
        bool, Option("--missing-zero", help="Give 0 to those with no work and no grade yet.")
    ] = False,
) -> None:
    """Write the grades and feedback to upload to Canvas, Moodle, Blackboard or Brightspace."""
    from autograder.exports import grades, upload

    print(printable("\n".join(upload.export(out, gradebook, grades.Options(column, scale, missing_zero)))))

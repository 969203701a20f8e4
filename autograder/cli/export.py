"""`autograder export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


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
    individually: Annotated[
        bool, Option("--individually", help="Canvas is set to grade each member of a group individually.")
    ] = False,
    encoding: Annotated[
        str, Option(metavar="NAME", help="The gradebook's encoding, if it is not UTF-8 or UTF-16.")
    ] = "",
) -> None:
    """Write the grades and feedback to upload to Canvas, Moodle, Blackboard or Brightspace."""
    from autograder.exports import grades, upload
    from autograder.reports.terminal import print_line

    options = grades.Options(column, scale, missing_zero, individually, encoding)
    print_line("\n".join(upload.export(out, gradebook, options)))

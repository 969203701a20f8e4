"""`autograder export`."""

from pathlib import Path

import click

from autograder.cli.parameters import PATH


@click.command()
@click.argument("out", type=PATH, help="The folder that `grade` wrote.")
@click.argument(
    "gradebook",
    type=PATH,
    required=False,
    help="The LMS's export of its gradebook, or Moodle's grading worksheet.",
)
@click.option("--column", help="The column to fill in. By default, the one with the assignment's title.")
@click.option("--scale/--no-scale", default=None, help="Whether to convert to the column's own total.")
@click.option("--missing-zero", is_flag=True, help="Give 0 to those with no work and no grade yet.")
@click.option(
    "--individually", is_flag=True, help="Canvas is set to grade each member of a group individually."
)
@click.option(
    "--encoding", default="", metavar="NAME", help="The gradebook's encoding, if it is not UTF-8 or UTF-16."
)
def export(
    out: Path,
    gradebook: Path | None,
    column: str | None,
    scale: bool | None,
    missing_zero: bool,
    individually: bool,
    encoding: str,
) -> None:
    """Write the grades and feedback to upload to Canvas, Moodle, Blackboard or Brightspace."""
    from autograder.exports import grades, upload
    from autograder.reports.terminal import print_line

    options = grades.Options(column, scale, missing_zero, individually, encoding)
    print_line("\n".join(upload.export(out, gradebook, options)))

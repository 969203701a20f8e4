"""`autograder submit`."""

from pathlib import Path

import click

from autograder.cli.parameters import PATH


@click.command()
@click.argument(
    "file",
    type=PATH,
    required=False,
    help="Your .py or .ipynb file. By default, the one that you have edited.",
)
@click.option("--out", type=PATH, help="The zip to make. By default, NAME-submission.zip.")
def submit(file: Path | None, out: Path | None) -> None:
    """Check your saved work, and pack it into a zip to hand in."""
    from autograder.course.released import find_released
    from autograder.student.saved_work import find_work
    from autograder.student.submit import submit_work

    assignment = find_released(Path.cwd(), *([file.parent] if file else []))
    submit_work(assignment, find_work(assignment, file), out)

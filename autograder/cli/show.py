"""`autograder show`."""

from pathlib import Path

import click

from autograder.cli.parameters import PATH, graded_folder


@click.command()
@click.argument("student", help="Their name in grades.csv, or their id, email or full name.")
@graded_folder
@click.option("--files", type=PATH, help="Also copy all that they ever handed in to this new folder.")
def show(student: str, out: Path, files: Path | None) -> None:
    """Explain one student's grade, hidden tests included, with each failing call ready to paste."""
    from autograder.reports.grade_text import show_student

    show_student(out, student, files)

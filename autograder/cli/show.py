"""`autograder show`."""

from pathlib import Path
from typing import Annotated

import typer


def show(
    student: Annotated[
        str, typer.Argument(help="Their name in grades.csv, or their id, email or full name.")
    ],
    out: Annotated[Path, typer.Option(help="The folder that `grade` wrote.")] = Path(),
    files: Annotated[
        Path | None, typer.Option(help="Also copy all that they ever handed in to this new folder.")
    ] = None,
) -> None:
    """Explain one student's grade, hidden tests included, with each failing call ready to paste."""
    from autograder.reports.grade_text import show_student

    show_student(out, student, files)

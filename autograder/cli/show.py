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
    from autograder.gradebook.reading import copy_uploads, find_grade, finished_run, why_stale
    from autograder.gradebook.store import open_store
    from autograder.reports.grade_text import print_grade
    from autograder.reports.terminal import print_line

    with open_store(out) as store:
        run = finished_run(store, out)
        grade = find_grade(store, student)
        result, stale = store.result(run.fingerprint, grade.attempt), why_stale(store, run, out)
        copied = copy_uploads(store, grade, files) if files else []
    print_grade(run, grade, result)
    for folder in copied:
        print_line(f"Wrote {folder}")
    if stale:
        print_line(f"\n{stale}", "yellow")

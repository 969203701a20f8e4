"""`autograder import`."""

from pathlib import Path
from typing import Annotated

import typer


def import_(
    notebook: Annotated[Path, typer.Argument(help="An otter master, or a notebook in nbgrader's source/.")],
    name: Annotated[str, typer.Option(help="A short name for the assignment, such as hw1.")],
) -> None:
    """Convert an otter or nbgrader assignment, in this folder. This runs the notebook's code."""
    from autograder.importing.run import import_notebook
    from autograder.reports.terminal import print_line

    report = import_notebook(notebook, name, Path.cwd())
    print_line(f"Wrote assignments/{name} and reference/{name}. Next: autograder verify assignments/{name}\n")
    print_line(report)

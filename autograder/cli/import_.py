"""`autograder import`."""

from pathlib import Path

import click

from autograder.cli.parameters import PATH


@click.command("import")
@click.argument("notebook", type=PATH, help="An otter master, or a notebook in nbgrader's source/.")
@click.option("--name", required=True, help="A short name for the assignment, such as hw1.")
def import_(notebook: Path, name: str) -> None:
    """Convert an otter or nbgrader assignment, in this folder. This runs the notebook's code."""
    from autograder.importing.run import import_notebook
    from autograder.reports.terminal import print_line

    report = import_notebook(notebook, name, Path.cwd())
    print_line(f"Wrote assignments/{name} and reference/{name}. Next: autograder verify assignments/{name}\n")
    print_line(report)

"""`autograder new`."""

from pathlib import Path
from typing import Annotated

import typer


def new(name: Annotated[str, typer.Argument(help="A short name, such as nearest_neighbours.")]) -> None:
    """Start an assignment in this folder, from a small one that already verifies."""
    from autograder.authoring.new import create_assignment

    print(*create_assignment(Path.cwd(), name), sep="\n")
    print(f"\nEdit these files, then run: autograder verify assignments/{name}")

"""`autograder new`."""

from pathlib import Path
from typing import Annotated

import typer


def new(
    name: Annotated[str, typer.Argument(help="A short name, such as nearest_neighbours.")],
    notebook: Annotated[bool, typer.Option("--notebook", help="Write it as a master notebook.")] = False,
) -> None:
    """Start an assignment in this folder, from a small one that already verifies."""
    from autograder.authoring.new import create_assignment

    print(*create_assignment(Path.cwd(), name, notebook=notebook), sep="\n")
    print(f"\nEdit these files, then run: autograder verify assignments/{name}")

"""`autograder new`."""

from pathlib import Path

import click


@click.command()
@click.argument("name", help="A short name, such as nearest_neighbours.")
@click.option("--notebook", is_flag=True, help="Write it as a master notebook.")
def new(name: str, notebook: bool) -> None:
    """Start an assignment in this folder, from a small one that already verifies."""
    from autograder.authoring.new import create_assignment

    print(*create_assignment(Path.cwd(), name, notebook=notebook), sep="\n")
    print(f"\nEdit these files, then run: autograder verify assignments/{name}")

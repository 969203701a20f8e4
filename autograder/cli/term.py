"""`autograder term`."""

from pathlib import Path

import click

from autograder.cli.parameters import PATH


@click.command()
@click.argument(
    "folders", type=PATH, nargs=-1, required=True, help="The folders that `grade` wrote, in the term's order."
)
@click.option("--out", type=PATH, required=True, help="The folder for term.csv and term.html.")
@click.option(
    "--course", type=PATH, help="Weights, drops and slip days. By default course.toml, if it is here."
)
@click.option("--roster", type=PATH, help="A class list that joins the ids of different downloads.")
@click.option(
    "--encoding", default="", metavar="NAME", help="Of a roster that is not UTF-8 or UTF-16, such as cp1252."
)
def term(
    folders: tuple[Path, ...], out: Path, course: Path | None, roster: Path | None, encoding: str
) -> None:
    """Add up a term: join the assignments' grades, spend slip days and drop the lowest scores."""
    from autograder.reports.progress import print_plain
    from autograder.term.run import add_up_term

    print_plain("\n".join(add_up_term(folders, out, course, roster, encoding)))

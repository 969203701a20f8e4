"""`autograder term`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def term(
    folders: Annotated[list[Path], Argument(help="The folders that `grade` wrote, in the term's order.")],
    out: Annotated[Path, Option(help="The folder for term.csv and term.html.")],
    course: Annotated[
        Path | None, Option(help="Weights, drops and slip days.", show_default="course.toml, if it is here")
    ] = None,
    roster: Annotated[
        Path | None, Option(help="A class list that joins the ids of different downloads.")
    ] = None,
    encoding: Annotated[str, Option(help="Of a roster that is not UTF-8 or UTF-16, such as cp1252.")] = "",
) -> None:
    """Add up a term: join the assignments' grades, spend slip days and drop the lowest scores."""
    from autograder.reports.progress import print_plain
    from autograder.term.run import add_up_term

    print_plain("\n".join(add_up_term(folders, out, course, roster, encoding)))

"""`autograder check`."""

from typing import Annotated

import typer


def check(
    what: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE|QUESTION",
            help="Your .py or .ipynb file, and the questions to check.",
            show_default="the file that you have edited, and every question",
        ),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever you save.")] = False,
) -> None:
    """Run the public tests on your saved work."""
    from autograder.student.grader import open_grader
    from autograder.student.questions import read_arguments

    assignment, file, selection = read_arguments(what or [])
    with open_grader(assignment, selection) as grader:
        from autograder.student.check import check_file, watch_file  # while the judge starts

        if watch:
            watch_file(grader, assignment, file, selection)
        raise typer.Exit(0 if check_file(grader, assignment, file, selection) else 1)

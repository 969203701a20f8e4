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
    full: Annotated[bool, typer.Option("--full", help="Show long inputs and results whole.")] = False,
) -> None:
    """Run the public tests on your saved work."""
    from autograder.student.check_command import run_check

    raise typer.Exit(0 if run_check(what or [], watch=watch, full=full) else 1)

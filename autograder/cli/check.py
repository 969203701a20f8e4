"""`autograder check`."""

from pathlib import Path
from typing import Annotated

import typer

File = Annotated[
    Path | None, typer.Argument(help="Your .py or .ipynb file.", show_default="the one that you have edited")
]


def check(
    file: File = None,
    question: Annotated[
        list[str] | None, typer.Option("--question", "-q", help="Only this one. Its name alone works too.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever you save.")] = False,
) -> None:
    """Run the public tests on your saved work."""
    from autograder.student.check import check_file, watch_file
    from autograder.student.folder import find_released, require_questions

    questions = question or []
    if file and str(file).isidentifier():
        file, questions = None, [str(file), *questions]
    assignment = find_released(Path.cwd(), *([file.parent] if file else []))
    require_questions(assignment, questions)
    if watch:
        watch_file(assignment, file, questions)
    raise typer.Exit(0 if check_file(assignment, file, questions) else 1)

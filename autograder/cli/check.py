"""`autograder check`."""

from pathlib import Path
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
    from autograder.course.released import find_released, require_questions
    from autograder.student.check import check_file, watch_file

    questions = [word for word in what or () if word.isidentifier()]
    files = [Path(word) for word in what or () if word not in questions]
    if len(files) > 1:
        raise typer.BadParameter(f"Name one file, not {' and '.join(map(str, files))}.")
    file = files[0] if files else None
    assignment = find_released(Path.cwd(), *([file.parent] if file else []))
    require_questions(assignment, questions)
    if watch:
        watch_file(assignment, file, questions)
    raise typer.Exit(0 if check_file(assignment, file, questions) else 1)

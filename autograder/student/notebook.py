"""`check("rmse")` in a notebook."""

import os
import sys
from pathlib import Path

_SET_UP_IN = Path.cwd()  # a later cell may change folder


def check(*questions: str) -> None:
    """Run the public tests of these questions, or of all, on the definitions as they now stand."""
    if "AUTOGRADER_RUNNER" in os.environ:  # the notebook is being graded, and this cell must cost nothing
        return
    from rich.console import Console

    from autograder.course.released import find_released, require_questions
    from autograder.errors import AutograderError
    from autograder.judge.in_notebook import judge_namespace
    from autograder.reports.terminal import print_line
    from autograder.student.summary import print_summary

    # Notebooks show terminal colours, whereas Rich's own mode for them puts each line in a box.
    console = Console(force_jupyter=False, force_terminal="ipykernel" in sys.modules or None)
    # `check(rmse)`, without the quotes, means the same.
    asked = [getattr(question, "__name__", question) for question in questions]
    try:
        assignment = find_released(Path.cwd(), _SET_UP_IN)
        require_questions(assignment, asked)
        result = judge_namespace(assignment, sys._getframe(1).f_globals, tuple(asked) or None)
    except AutograderError as error:
        print_line(str(error), "red", console)
    else:
        print_summary(assignment, result, asked, console)

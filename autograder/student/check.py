"""Runs the public tests on saved work, with the loading and the verdicts of grading."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from rich.console import Console

from autograder.course import Assignment
from autograder.errors import InputError
from autograder.judge import Panel, Work
from autograder.reports.terminal import print_line
from autograder.sandbox.process import Confinement, Mode
from autograder.student.saved_work import SavedWork, find_work
from autograder.student.summary import describe_file, has_passed, print_summary

_POLL_SECONDS = 0.3


def check_work(assignment: Assignment, work: SavedWork) -> bool:
    """Show the result, and say whether all passed."""
    with _panel(assignment, ()) as panel:
        return _check(panel, assignment, work, ())


def check_file(assignment: Assignment, file: Path | None, questions: Sequence[str]) -> bool:
    with _panel(assignment, questions) as panel:  # first, so that it starts while the file is sought
        return _check(panel, assignment, find_work(assignment, file), questions)


def watch_work(assignment: Assignment, file: Path | None, questions: Sequence[str]) -> NoReturn:
    with _panel(assignment, questions) as panel:
        checked, work = None, find_work(assignment, file)
        while True:
            if work != checked:
                Console().clear()
                _check(panel, assignment, work, questions)
                print_line("\nWaiting for you to save again. Ctrl+C stops.", "dim")
                checked = work
            time.sleep(_POLL_SECONDS)
            with suppress(InputError):  # some editors save by deleting the file and writing a new one
                work = find_work(assignment, file)


def _panel(assignment: Assignment, questions: Sequence[str]) -> Panel:
    return Panel(
        assignment, Confinement(Mode.SPAWNED), jobs=1, public_only=True, only=tuple(questions) or None
    )


def _check(panel: Panel, assignment: Assignment, work: SavedWork, questions: Sequence[str]) -> bool:
    print_line(f"Checking {describe_file(work.path.name, work.saved)}")
    if work.doubt:
        print_line(f"{work.doubt} To choose: autograder check FILE", "yellow")
    [(_, result)] = panel.grade([(None, Work(work.files, work.path.name))])
    print_summary(assignment, result, questions)
    return has_passed(result)

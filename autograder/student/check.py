"""Runs the public tests on saved work, with the loading and the verdicts of grading."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from rich.console import Console

from autograder.course import Assignment
from autograder.errors import InputError
from autograder.judge.grader import AssignmentGrader
from autograder.reports.terminal import print_line
from autograder.results import Result
from autograder.sandbox.process import Confinement, Mode
from autograder.student.saved_work import SavedWork, code_files, find_work
from autograder.student.summary import describe_file, has_passed, print_summary
from autograder.workers.grader import Job

_POLL_SECONDS = 0.2


def check_file(assignment: Assignment, file: Path | None, questions: Sequence[str]) -> bool:
    """Show the result, and say whether all passed."""
    with _grader(assignment, questions) as grader:  # first, so that it starts while the file is sought
        work = find_work(assignment, file)
        return has_passed(_check(grader, assignment, work, work.path.name, questions))


def check_hand_in(assignment: Assignment, work: SavedWork) -> Result:
    """The judge gets the files alone, and chooses among them, just as in grading."""
    with _grader(assignment, ()) as grader:
        return _check(grader, assignment, work, None, ())


def watch_file(assignment: Assignment, file: Path | None, questions: Sequence[str]) -> NoReturn:
    helpers: list[Path] = []

    def watched() -> list[Path]:
        return [*([file] if file else code_files(assignment)), *helpers]

    with _grader(assignment, questions) as grader:
        while True:
            Console().clear()
            before = _stamps(watched())
            try:
                work = find_work(assignment, file)
                helpers = [work.path.parent / name for name in work.files]
                before = _stamps(helpers) | before
                _check(grader, assignment, work, work.path.name, questions)
            except InputError as error:  # perhaps an editor is halfway through saving
                print_line(str(error), "red")
            print_line("\nWaiting for you to save again. Ctrl+C stops.", "dim")
            while _stamps(watched()).items() <= before.items():
                time.sleep(_POLL_SECONDS)


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def _grader(assignment: Assignment, questions: Sequence[str]) -> AssignmentGrader:
    return AssignmentGrader(
        assignment, Confinement(Mode.SPAWNED), jobs=1, public_only=True, only=questions or None
    )


def _check(
    grader: AssignmentGrader,
    assignment: Assignment,
    work: SavedWork,
    entry: str | None,
    questions: Sequence[str],
) -> Result:
    print_line(f"Checking {describe_file(work.path.name, work.saved)}")
    if work.doubt:
        print_line(f"{work.doubt} To choose: autograder check FILE", "yellow")
    [(_, result)] = grader.grade([(None, Job(work.files, entry))])
    print_summary(assignment, result, questions)
    return result

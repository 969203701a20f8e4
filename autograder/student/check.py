"""Runs the public tests on saved work, with the loading and the verdicts of grading."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace
from rich.console import Console

from autograder.course import Assignment
from autograder.errors import InputError
from autograder.reports.terminal import print_line
from autograder.results import Result, Status
from autograder.student.differences import describe_differences
from autograder.student.questions import Selection
from autograder.student.saved_work import SavedWork, code_files, find_work, manual_answers
from autograder.student.summary import describe_file, has_passed, print_summary
from autograder.workers.grader import Grader, Job

_POLL_SECONDS = 0.2


def check_file(
    grader: Grader | None, assignment: Assignment, file: Path | None, selection: Selection, *, full: bool
) -> bool:
    """Show the result, and say whether all public tests passed."""
    work = find_work(assignment, file)
    return has_passed(check_work(grader, assignment, work, selection, full=full))


def watch_file(
    grader: Grader | None, assignment: Assignment, file: Path | None, selection: Selection, *, full: bool
) -> NoReturn:
    helpers: list[Path] = []

    def watched() -> list[Path]:
        return [*([file] if file else code_files(assignment)), *helpers]

    while True:
        Console().clear()
        before = _stamps(watched())
        try:
            work = find_work(assignment, file)
            helpers = [work.path.parent / name for name in work.files]
            before = _stamps(helpers) | before
            check_work(grader, assignment, work, selection, full=full)
        except InputError as error:  # perhaps an editor is halfway through saving
            print_line(str(error), "red")
        print_line("\nWaiting for you to save again. Ctrl+C stops.", "dim")
        while _stamps(watched()).items() <= before.items():
            time.sleep(_POLL_SECONDS)


def check_work(
    grader: Grader | None,
    assignment: Assignment,
    work: SavedWork,
    selection: Selection,
    *,
    full: bool = False,
) -> Result:
    """Show the result, and return it. The judge gets the files that `submit` packs, as in grading."""
    print_line(f"Checking {describe_file(work.path.name, work.saved)}")
    if work.doubt:
        print_line(f"{work.doubt} To choose: autograder check FILE", "yellow")
    warnings = describe_differences(assignment, work.code)
    manual = manual_answers(assignment, work)
    result = Result(Status.GRADED)
    if grader:
        [(_, result)] = grader.grade([(None, Job(work.files, work.entry))])
    result = replace(result, manual=manual)
    print_summary(assignment, result, selection, whole=full)
    for warning in warnings:
        print_line(f"Warning: {warning}", "yellow")
    return result


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps

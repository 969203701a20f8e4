"""Packs saved work into a zip that `grade` reads."""

from pathlib import Path

from autograder.course import Assignment
from autograder.errors import AutograderError, HostError, InputError
from autograder.files import zip_tree
from autograder.intake.download import SUBMIT_COMMENT
from autograder.reports.terminal import print_line
from autograder.results import Result
from autograder.student.check import check_hand_in
from autograder.student.saved_work import SavedWork
from autograder.student.summary import describe_file, has_passed, is_blank


def submit_work(assignment: Assignment, work: SavedWork, out: Path | None) -> None:
    archive = out or assignment.folder / f"{assignment.name}-submission.zip"
    if archive.suffix.lower() != ".zip":
        raise InputError(f"--out names the zip to make, so it must end in .zip: {archive}")
    if work.doubt:
        raise InputError(f"{work.doubt} Name the file to hand in: autograder submit FILE")
    # Packed first: whatever becomes of the check, there is something to hand in.
    try:
        archive.write_bytes(zip_tree(work.files, SUBMIT_COMMENT))
    except OSError as error:
        raise HostError(f"Cannot write {archive}: {error.strerror}.") from None
    try:
        verdict = _verdict(check_hand_in(assignment, work))
    except (AutograderError, KeyboardInterrupt) as error:
        verdict = f"The check did not finish, but you can still hand this in. {error}"
    print_line(f"\nPacked {describe_file(work.path.name, work.saved)}")
    if helpers := [name for name in work.files if name != work.path.name]:
        print_line(f"With it: {', '.join(helpers)}")
    if verdict:
        print_line(verdict, "yellow")
    print_line(f"Nothing has been sent. Upload this file to your course: {archive}", "bold")


def _verdict(result: Result) -> str:
    if is_blank(result):
        return "The check found no answer in it. Have you saved your work, and is this the right file?"
    return "" if has_passed(result) else "Not all tests pass, but you can still hand this in."

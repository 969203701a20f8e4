"""Packs saved work into a zip that `grade` reads."""

import json
import sys
from pathlib import Path

from autograder.course import Assignment
from autograder.course.released import release_of
from autograder.errors import AutograderError, HostError, InputError
from autograder.files import zip_tree
from autograder.intake.download import SUBMIT_COMMENT
from autograder.reports.terminal import print_line
from autograder.results import Result
from autograder.student.check import check_work
from autograder.student.grader import open_grader
from autograder.student.questions import select_questions
from autograder.student.saved_work import SavedWork
from autograder.student.summary import describe_file, has_passed, is_blank
from autograder.submission.code import code_stem
from autograder.submission.imports import imported_packages
from autograder.submission.versions import VERSIONS_FILE, installed_versions

_MOST_LISTED = 12


def submit_work(assignment: Assignment, work: SavedWork, out: Path | None) -> None:
    archive = out or assignment.folder / f"{assignment.name}-submission.zip"
    if archive.suffix.lower() != ".zip":
        raise InputError(f"--out names the zip to make, so it must end in .zip: {archive}")
    if work.doubt:
        raise InputError(f"{work.doubt} Name the file to hand in: autograder submit FILE")
    # Packed first: whatever becomes of the check, there is something to hand in.
    try:
        files = work.files | {VERSIONS_FILE: _versions_record(assignment, work)}
        size = archive.write_bytes(zip_tree(files, SUBMIT_COMMENT))
    except OSError as error:
        raise HostError(f"Cannot write {archive}: {error.strerror}.") from None
    try:
        selection = select_questions(assignment)
        with open_grader(assignment, selection) as grader:
            # Grading is not told which file was named.
            cautions = _cautions(check_work(grader, assignment, work._replace(entry=None), selection))
    except (AutograderError, KeyboardInterrupt) as error:
        cautions = [f"The check did not finish, but you can still hand this in. {error}"]
    print_line(f"\nPacked {describe_file(work.path.name, work.saved)}")
    if others := [name for name in work.files if name != work.path.name]:
        more = f" and {len(others) - _MOST_LISTED} more" * (len(others) > _MOST_LISTED)
        megabytes = f" ({size >> 20} MB in all)" * (size >= 2**20)
        print_line(f"With it: {', '.join(others[:_MOST_LISTED])}{more}{megabytes}")
    for caution in cautions:
        print_line(caution, "yellow")
    print_line(f"Nothing has been sent. Upload this file to your course: {archive}", "bold")


def _versions_record(assignment: Assignment, work: SavedWork) -> bytes:
    own_modules = {code_stem(name.partition("/")[0]) for name in work.files}
    imported = imported_packages(work.code) - {"autograder", *own_modules, *sys.stdlib_module_names}
    packages = {"numpy", *imported, *release_of(assignment).versions}
    return json.dumps(installed_versions(packages), indent=2).encode()


def _cautions(result: Result) -> list[str]:
    cautions = []
    if is_blank(result):
        cautions.append(
            "The check found no answer in it. Have you saved your work, and is this the right file?"
        )
    elif not has_passed(result):
        cautions.append("Not all tests pass, but you can still hand this in.")
    if empty := [answer.question for answer in result.manual if answer.is_blank]:
        cautions.append(f"Marked by hand, and still empty: {', '.join(empty)}.")
    return cautions

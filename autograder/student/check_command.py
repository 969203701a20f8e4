"""`autograder check`, in the order that keeps a student waiting least."""

from autograder.student.grader import open_grader
from autograder.student.questions import read_arguments


def run_check(words: list[str], *, watch: bool = False, full: bool = False) -> bool:
    """Check the file and the questions that `words` name, and say whether all public tests passed."""
    assignment, file, selection = read_arguments(words)
    with open_grader(assignment, selection) as grader:
        from autograder.student.check import check_file, watch_file  # while the judge starts

        if watch:
            watch_file(grader, assignment, file, selection, full=full)
        return check_file(grader, assignment, file, selection, full=full)

"""Starts the judge for a student's commands. It imports little, as the judge is what they wait for."""

from contextlib import AbstractContextManager, nullcontext

from autograder.course import Assignment
from autograder.judge.grader import AssignmentGrader
from autograder.sandbox.process import Confinement, Mode
from autograder.student.questions import Selection


def open_grader(
    assignment: Assignment, selection: Selection
) -> AbstractContextManager[AssignmentGrader | None]:
    """A grader for the selected questions, or None if they have no public test."""
    if not selection.public:
        return nullcontext()
    only = None if selection.is_all else selection.public
    return AssignmentGrader(assignment, Confinement(Mode.SPAWNED), jobs=1, public_only=True, only=only)

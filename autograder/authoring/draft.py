"""The starters and the handout alone, for an author to look at while the assignment does not verify yet."""

from pathlib import Path

from autograder.authoring.confinement import confinement_for
from autograder.authoring.release.contents import starters_and_handout
from autograder.authoring.release.release import require_outside
from autograder.authoring.solution import Solution
from autograder.course import Assignment
from autograder.errors import AutograderError, HostError
from autograder.files import write_tree
from autograder.judge.grader import AssignmentGrader
from autograder.results import Question


def write_draft(assignment: Assignment, out: Path) -> list[Path]:
    require_outside(assignment, out)
    questions = _questions(assignment)
    starters, reading = starters_and_handout(Solution(assignment, [each.id for each in questions]), questions)
    folder = out / f"{assignment.name}-draft"
    try:
        write_tree(folder, starters | reading)
    except OSError as error:
        raise HostError(f"Cannot write the draft to {out}: {error.strerror}.") from None
    return [folder / name for name in [*starters, "handout.html"]]


def _questions(assignment: Assignment) -> tuple[Question, ...]:
    """Without their points, if the tests do not run."""
    known = assignment.outline().ids
    try:
        with AssignmentGrader(assignment, confinement_for(assignment), jobs=1) as grader:
            return grader.questions
    except AutograderError:
        return tuple(Question(each, ()) for each in known)

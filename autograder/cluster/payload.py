"""All that a worker is sent for one run, so that no disk need be shared."""

import pickle
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.course import Assignment
from autograder.course.packing import course_files, course_packages, load_shipped
from autograder.environment import code_digest, versions
from autograder.judge.grader import AssignmentGrader
from autograder.results import Question
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Grader

# These make the inputs, run the tests or read the student's cells.
_DECISIVE = ("cloudpickle", "hypothesis", "ipython", "numpy", "pytest")


@dataclass(frozen=True)
class Payload:
    questions: tuple[Question, ...]
    files: dict[str, bytes]  # written to a folder that student code cannot read
    # Called on each worker with that folder, the confinement and the number of jobs. It is pickled.
    open_grader: Callable[[Path, Confinement, int], AbstractContextManager[Grader]]
    packages: Collection[str]  # distributions of which a worker must have this machine's version


def pack_assignment(assignment: Assignment, jobs: int | None, ignore: Collection[Path]) -> Payload:
    """Records the inputs here, once, just as a local run does. Only the instructor's own code runs."""
    with AssignmentGrader(assignment, Confinement(Mode.UNCONFINED), jobs) as grader:
        files, packages = course_files(assignment, ignore), tuple(course_packages(assignment))
        return Payload(
            grader.questions, files, partial(_open_grader, pickle.dumps(grader.recorded)), packages
        )


def software(packages: Iterable[str]) -> dict[str, str]:
    """What must be alike on two machines for them to give the same grades, each with its version."""
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "autograder": f"build {code_digest()[:12]}",
        **versions([*_DECISIVE, *packages]),
    }


def _open_grader(recorded: bytes, course: Path, confinement: Confinement, jobs: int) -> AssignmentGrader:
    return AssignmentGrader(load_shipped(course), confinement, jobs, recorded=pickle.loads(recorded))

"""All that a worker is sent for one run, so that no disk need be shared."""

import pickle
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

from autograder.course import Assignment
from autograder.judge import Grader, Panel
from autograder.results import Question
from autograder.sandbox.process import Confinement, Mode
from autograder.shipping import course_files, course_packages, load_shipped, versions

_PACKAGE = Path(__file__).parent.parent
# These make the inputs, run the tests or read the student's cells.
_DECISIVE = ("cloudpickle", "hypothesis", "ipython", "numpy", "pytest")


@dataclass(frozen=True)
class Kit:
    questions: tuple[Question, ...]
    files: dict[str, bytes]  # written to a folder that student code cannot read
    # Called on each worker with that folder, the confinement and the number of jobs. It is pickled.
    open_grader: Callable[[Path, Confinement, int], AbstractContextManager[Grader]]
    packages: Collection[str]  # distributions of which a worker must have this machine's version


def pack_assignment(assignment: Assignment, jobs: int | None, ignore: Collection[Path]) -> Kit:
    """Records the inputs here, once, just as a local run does. Only the instructor's own code runs."""
    with Panel(assignment, Confinement(Mode.UNCONFINED), jobs) as panel:
        files, packages = course_files(assignment, ignore), tuple(course_packages(assignment))
        return Kit(panel.questions, files, partial(_open_panel, pickle.dumps(panel.recorded)), packages)


def software(packages: Iterable[str]) -> dict[str, str]:
    """What must be alike on two machines for them to give the same grades, each with its version."""
    code = sha256()
    for _, path in sorted((path.relative_to(_PACKAGE).parts, path) for path in _PACKAGE.rglob("*.py")):
        code.update(path.read_text(encoding="utf-8").encode())
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "autograder": f"build {code.hexdigest()[:12]}",
        **versions([*_DECISIVE, *packages]),
    }


def _open_panel(recorded: bytes, course: Path, confinement: Confinement, jobs: int) -> Panel:
    return Panel(load_shipped(course), confinement, jobs, recorded=pickle.loads(recorded))

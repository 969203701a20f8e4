"""Grades with an otter zip, on this machine or on a cluster."""

from functools import partial
from pathlib import Path

from autograder.cluster import Payload
from autograder.otter.archive import Archive
from autograder.otter.environment import check_environment, packages_in_use
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.local import LocalGrader
from autograder.workers.pool import WorkerSetup

CAVEAT = (
    "These are otter's tests, which run in the same process as the student's code. A student who sets out "
    "to can read the hidden tests or forge a pass, as under otter itself. The sandbox protects this machine "
    "and the other submissions, and not the verdict."
)


def otter_grader(archive: Archive, confinement: Confinement, jobs: int | None) -> LocalGrader:
    setup = WorkerSetup("autograder.otter.judge", (archive,), "autograder.otter.runner.entry", confinement)
    return LocalGrader(setup, jobs)


def pack_archive(archive: Archive) -> Payload:
    # Only the instructor's own code runs.
    with otter_grader(archive, Confinement(Mode.UNCONFINED), jobs=1) as grader:
        return Payload(grader.questions, {}, partial(_open_on_worker, archive), packages_in_use(archive))


def _open_on_worker(archive: Archive, folder: Path, confinement: Confinement, jobs: int) -> LocalGrader:
    check_environment(archive)
    return otter_grader(archive, confinement, jobs)

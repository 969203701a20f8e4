"""Makes an otter zip something that a class can be graded against."""

from contextlib import AbstractContextManager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.gradebook.records import Scale
from autograder.grading import Scheme
from autograder.judge.work import Grader
from autograder.otter.archive import Archive, read_archive
from autograder.otter.environment import check_environment, packages_in_use
from autograder.otter.grader import OtterGrader
from autograder.sandbox import require_sandbox
from autograder.sandbox.process import Confinement, Mode

if TYPE_CHECKING:
    from autograder.cluster import Kit

CAVEAT = (
    "These are otter's tests, which run in the same process as the student's code. A student who sets out "
    "to can read the hidden tests or forge a pass, as under otter itself. The sandbox protects this machine "
    "and the other submissions, and not the verdict."
)


def otter_scheme(
    path: Path, private: tuple[Path, ...], jobs: int | None, scheduler: str | None, *, sandboxed: bool
) -> Scheme:
    archive = read_archive(path.absolute())
    caveats = CAVEAT, *check_environment(archive)
    # `otter assign` leaves the solutions in the zip's folder.
    secrets = path.resolve(), path.resolve().parent, *private
    confinement = Confinement(Mode.CONFINED if sandboxed else Mode.UNCONFINED, secrets)

    def open_grader() -> AbstractContextManager[Grader]:
        if scheduler is not None:
            from autograder.cluster import open_cluster

            return open_cluster(scheduler, partial(_pack, archive), confinement)
        if sandboxed:
            require_sandbox()
        return OtterGrader(archive, confinement, jobs)

    config, settings = archive.config, archive.settings
    scale = Scale(_exact(settings.points_possible), _exact(settings.score_threshold))
    return Scheme(
        archive.name,
        config.title,
        archive.digest,
        open_grader,
        sandboxed,
        config.policy,
        config.manual,
        caveats,
        scale,
    )


def _pack(archive: Archive) -> "Kit":
    from autograder.cluster import Kit

    # Only the instructor's own code runs.
    with OtterGrader(archive, Confinement(Mode.UNCONFINED), jobs=1) as grader:
        return Kit(grader.questions, {}, partial(_open_on_worker, archive), packages_in_use(archive))


def _open_on_worker(archive: Archive, folder: Path, confinement: Confinement, jobs: int) -> OtterGrader:
    check_environment(archive)
    return OtterGrader(archive, confinement, jobs)


def _exact(number: float | None) -> Fraction | None:
    return None if number is None else Fraction(str(number))

"""What a class is graded against: the one place that knows the kinds of assignment, and who grades them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path

from autograder import cluster
from autograder.course import load_assignment
from autograder.course.fingerprint import assignment_fingerprint
from autograder.course.policy import Policy
from autograder.gradebook.records import Scale
from autograder.judge.grader import AssignmentGrader
from autograder.sandbox import require_sandbox
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Grader


@dataclass(frozen=True)
class Gradable:
    """What a class is graded against. The run knows no more of an assignment than this."""

    name: str
    title: str
    fingerprint: str  # stored results serve for as long as this stays the same
    open_grader: Callable[[], AbstractContextManager[Grader]]  # not called if there is nothing to grade
    sandboxed: bool = True
    policy: Policy = field(default_factory=Policy)
    manual: Mapping[str, float] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()  # for the top of the report
    scale: Scale = field(default_factory=Scale)


def open_gradable(
    path: Path,
    private: tuple[Path, ...] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    sandboxed: bool = True,
) -> Gradable:
    """Read an assignment's folder or an otter zip. Student code is kept from the `private` paths too."""

    def opener(
        secrets: tuple[Path, ...],
        local: Callable[[Confinement, int | None], AbstractContextManager[Grader]],
        pack: Callable[[], cluster.Payload],
    ) -> AbstractContextManager[Grader]:
        confinement = Confinement(Mode.CONFINED if sandboxed else Mode.UNCONFINED, (*secrets, *private))
        if scheduler is not None:
            return cluster.open_cluster(scheduler, pack, confinement)
        if sandboxed:
            require_sandbox()
        return local(confinement, jobs)

    if path.suffix.lower() != ".zip" or path.is_dir():
        assignment = load_assignment(path)
        config = assignment.config
        secrets = assignment.folder.parent.parent, assignment.solution.parent
        pack = partial(cluster.pack_assignment, assignment, jobs, private)
        open_grader = partial(opener, secrets, partial(AssignmentGrader, assignment), pack)
        fingerprint = assignment_fingerprint(assignment, ignore=private)
        return Gradable(
            assignment.name, config.title, fingerprint, open_grader, sandboxed, config.policy, config.manual
        )

    from autograder.otter import grader as otter
    from autograder.otter.archive import read_archive
    from autograder.otter.environment import check_environment

    archive = read_archive(path.absolute())
    config, settings = archive.config, archive.settings
    secrets = path.resolve(), path.resolve().parent  # `otter assign` leaves the solutions beside the zip
    return Gradable(
        archive.name,
        config.title,
        archive.digest,
        partial(opener, secrets, partial(otter.otter_grader, archive), partial(otter.pack_archive, archive)),
        sandboxed,
        config.policy,
        config.manual,
        (otter.CAVEAT, *check_environment(archive)),
        Scale(_exact(settings.points_possible), _exact(settings.score_threshold)),
    )


def _exact(number: float | None) -> Fraction | None:
    return None if number is None else Fraction(str(number))

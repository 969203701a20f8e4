"""What a class is graded against: the one place that knows the kinds of assignment, and who grades them."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from autograder.course import load_assignment
from autograder.course.config import ManualQuestion
from autograder.course.fingerprint import assignment_fingerprint
from autograder.course.policy import Policy
from autograder.errors import AssignmentError
from autograder.gradebook.records import Rubric, RubricEntry, Run, Scale
from autograder.results import Question, from_json, to_json
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Grader

if TYPE_CHECKING:
    from autograder.cluster import Payload


class AssignmentSource(Struct, frozen=True):
    """Where the assignment was when a folder was last graded, and what it then held."""

    path: str
    relative: str  # to the output folder
    private: tuple[str, ...]
    digest: str


@dataclass(frozen=True)
class Gradable:
    """What a class is graded against. The run knows no more of an assignment than this."""

    name: str
    title: str
    fingerprint: str  # stored results serve for as long as this stays the same
    open_grader: Callable[[], AbstractContextManager[Grader]]  # not called if there is nothing to grade
    sandboxed: bool = True
    policy: Policy = field(default_factory=Policy)
    manual: Mapping[str, ManualQuestion] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()  # for the top of the report
    scale: Scale = field(default_factory=Scale)
    path: Path | None = None
    private: tuple[Path, ...] = ()

    @property
    def digest(self) -> str:
        """Of all in the assignment that a grade depends on."""
        return sha256(to_json([self.fingerprint, self.policy, self.manual, self.scale])).hexdigest()

    def source(self, out: Path) -> AssignmentSource | None:
        if self.path is None:
            return None
        path, out = self.path.resolve(), out.resolve()
        relative = os.path.relpath(path, out) if path.drive == out.drive else str(path)
        return AssignmentSource(str(path), relative, tuple(map(str, self.private)), self.digest)

    def describe(self, fingerprint: str, questions: tuple[Question, ...]) -> Run:
        """The assignment as the store keeps it."""
        for name in self.manual:
            if not name.strip() or name in [question.id for question in questions]:
                raise AssignmentError(f"The question {name!r} under [manual] needs a name that no test uses.")
        unsafe = "Graded with --no-sandbox: student code could read the tests and change any file."
        return Run(
            self.name,
            self.title,
            fingerprint,
            questions,
            manual={name: Fraction(str(question.points)) for name, question in self.manual.items()},
            sandboxed=self.sandboxed,
            notices=self.caveats if self.sandboxed else (*self.caveats, unsafe),
            scale=self.scale,
            policy=from_json(to_json(self.policy), Policy),  # so that it equals the stored one
            prompts={name: question.prompt for name, question in self.manual.items() if question.prompt},
            rubrics={name: _rubric(question) for name, question in self.manual.items() if question.rubric},
        )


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
        pack: Callable[[], "Payload"],
    ) -> AbstractContextManager[Grader]:
        # Late, like the graders below, as a run with nothing to grade needs none of them.
        from autograder import cluster
        from autograder.sandbox import require_sandbox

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

        def pack() -> "Payload":
            from autograder.cluster import pack_assignment

            return pack_assignment(assignment, jobs, private)

        def local(confinement: Confinement, jobs: int | None) -> AbstractContextManager[Grader]:
            from autograder.judge.grader import AssignmentGrader

            return AssignmentGrader(assignment, confinement, jobs)

        open_grader = partial(opener, secrets, local, pack)
        fingerprint = assignment_fingerprint(assignment, ignore=private)
        return Gradable(
            assignment.name,
            config.title,
            fingerprint,
            open_grader,
            sandboxed,
            config.policy,
            config.manual_questions,
            path=path,
            private=private,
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
        config.manual_questions,
        (otter.CAVEAT, *check_environment(archive)),
        Scale(_exact(settings.points_possible), _exact(settings.score_threshold)),
        path,
        private,
    )


def _rubric(question: ManualQuestion) -> Rubric:
    """Its items go by their text, so that reordering the assignment's list moves nobody's marks."""
    items = {
        item.text: RubricEntry(
            sha256(item.text.encode()).hexdigest()[:8], item.text, Fraction(str(item.points))
        )
        for item in question.rubric
    }
    points = [item.points for item in items.values()]
    return Rubric(tuple(items.values()), deducts=min(points) < 0 and max(points) <= 0)


def _exact(number: float | None) -> Fraction | None:
    return None if number is None else Fraction(str(number))

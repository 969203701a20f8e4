"""The judge that `verify` uses, in a worker's process."""

import sys
from collections.abc import Callable, Collection
from contextlib import chdir
from pathlib import Path
from typing import Any

from autograder.authoring.verify.observations import Observations
from autograder.authoring.verify.watching import Watcher
from autograder.course import Assignment
from autograder.errors import AssignmentError
from autograder.judge import judge
from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import Suite
from autograder.results import Result, Status
from autograder.sandbox.process import Launcher
from autograder.workers.grader import Job


def open_judge(
    launcher: Launcher,
    use: Callable[[judge.Judge], None],
    assignment: Assignment,
    public_only: bool,
    only: Collection[str] | None,
) -> None:
    judge.open_judge(launcher, use, assignment, public_only, only, VerifyingJudge)


class VerifyingJudge(judge.Judge):
    def __init__(self, assignment: Assignment, suite: Suite, launcher: Launcher, public_only: bool) -> None:
        super().__init__(assignment, suite, launcher, public_only)
        self._launcher = launcher
        self._watcher = self._reference and Watcher(self._outline, self._reference.at)

    def record_and_watch(self, test: str, most_inputs: int | None) -> tuple[list[Case], Observations]:
        assert self._watcher
        collected = next(one for one in self._suite.tests if one.test.id == test)
        student = self._watcher.student(collected.question)
        with self._watcher.watching(collected.question, is_public=not collected.test.hidden) as seen:
            return self.record(test, most_inputs, student), seen

    def grade_afresh(self, assignment: Assignment, job: Job) -> Result:
        """With the tests imported anew, which spares a new process but leaves this one unfit to grade."""
        _forget_modules_in([self._assignment.folder, self._assignment.solution.parent])
        results: list[Result] = []
        try:
            with chdir(assignment.folder):
                judge.open_judge(
                    self._launcher,
                    lambda fresh: results.append(fresh.grade(job)),
                    assignment,
                    assignment.reference_folder is None,
                    None,
                )
        except AssignmentError as error:
            return Result(Status.FAULT, reason=str(error))
        finally:
            _forget_modules_in([assignment.folder])
        return results[0]


def _forget_modules_in(folders: list[Path]) -> None:
    starts = tuple(str(folder / "_")[:-1] for folder in folders)
    for name, module in list(sys.modules.items()):
        attributes: dict[str, Any] = getattr(module, "__dict__", {})
        file = str(attributes.get("__file__") or "")
        if file.startswith(starts) and "site-packages" not in file:
            del sys.modules[name]

"""What a worker of the panel does: it seats one judge, with a warm process to fork runners from."""

import gc
import os
import sys
from collections.abc import Callable, Collection
from contextlib import closing
from typing import TYPE_CHECKING

from autograder.course import Assignment
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Launcher

if TYPE_CHECKING:
    from autograder.judge.judge import Judge
    from autograder.judge.worker import Line


def work(
    line: "Line",
    assignment: Assignment,
    confinement: Confinement,
    public_only: bool,
    only: Collection[str] | None,
) -> None:
    # Opened first, so that it warms up while pytest and Hypothesis are imported.
    with closing(open_launcher("autograder.runner.entry", confinement)) as launcher:
        with_judge(assignment, launcher, public_only, only, line.serve)


def with_judge(
    assignment: Assignment,
    launcher: Launcher,
    public_only: bool,
    only: Collection[str] | None,
    use: Callable[["Judge"], None],
) -> None:
    gc.disable()  # importing makes much that stays, and little garbage
    from autograder.judge import properties
    from autograder.judge.judge import Judge
    from autograder.judge.suite import Suite

    def begin() -> None:
        judge = Judge(assignment, suite, launcher, public_only)
        gc.freeze()
        gc.enable()
        use(judge)

    sys.dont_write_bytecode = True  # the course is not ours to write in
    os.chdir(assignment.folder)
    properties.make_steady()
    suite = Suite(assignment, public_only, only)
    suite.open(begin)

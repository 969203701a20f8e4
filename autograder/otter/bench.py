"""What a worker does: it seats one judge, with a warm process to fork runners from."""

import gc
from contextlib import closing
from typing import TYPE_CHECKING

from autograder.otter.archive import Archive
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement

if TYPE_CHECKING:
    from autograder.judge.worker import Line


def work(line: "Line", archive: Archive, confinement: Confinement) -> None:
    # Opened first, so that it warms up while the judge is imported.
    with closing(open_launcher("autograder.otter.runner.entry", confinement)) as launcher:
        from autograder.otter.judge import OtterJudge

        judge = OtterJudge(archive, launcher)
        gc.freeze()
        line.serve(judge)

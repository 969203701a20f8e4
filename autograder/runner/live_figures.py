"""Records the figures of a notebook in its own kernel, where cells are run many times and in any order."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from autograder.runner.figures import Figures, current


class LiveFigures(Figures):
    """A cell that is run again replaces its figures, as it does on the page and in grading."""

    def __init__(self) -> None:
        super().__init__(())
        self._numbers: dict[str, int] = {}
        self._running: int | None = None

    def start_cell(self, info: Any) -> None:
        self.watcher.expect(info.raw_cell)
        self.end_cell(None)
        # Where the front end sends no ids, a cell is known only by its text.
        name = getattr(info, "cell_id", None) or info.raw_cell
        self._running = self._numbers.setdefault(name, len(self._numbers))
        self._kept = [(cell, None if cell == self._running else figure) for cell, figure in self._kept]

    def end_cell(self, cell: int | None) -> None:
        super().end_cell(self._running)


@contextmanager
def as_in_grading() -> Iterator[None]:
    """Tests begin with no figure open, and each call's are closed after it. The student's own stay open."""
    registry = sys.modules.get("matplotlib._pylab_helpers")
    managers = registry.Gcf.figs if registry else {}
    figures, own = current(), dict(managers)
    was_live, figures.live = figures.live, False
    managers.clear()
    try:
        yield
    finally:
        figures.take_new()
        figures.live = was_live
        managers.update(own)


def record_figures(shell: Any) -> None:
    """Begin to record in this IPython shell, if there is one."""
    if shell is None:
        return
    # The hook of a checker that this kernel imported earlier reports to that checker.
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot.figure).pop("records_figures", None)
    figures = LiveFigures()
    figures.start(live=True)
    shell.events.register("pre_run_cell", figures.start_cell)

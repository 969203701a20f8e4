"""Notices when a finished figure is drawn on again, so that it can serve a later cell or question too."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from autograder.runner.figure_copies import FigureCopy

_SETTERS = (
    "set_data",
    "xdata",
    "ydata",
    "set_offsets",
    "set_array",
    "set_height",
    "set_width",
    "set_segments",
)


@dataclass(eq=False)
class FigureChange:
    figure: Any
    before: FigureCopy | None
    marks: int  # how many it had before

    @property
    def may_be_new_data(self) -> bool:
        """Or else it was only labelled or tidied."""
        figure = self.figure.figure if isinstance(self.figure, FigureCopy) else self.figure
        return self.before is not None or _marks(figure) != self.marks


class FigureWatcher:
    """Reports the first change to each figure after `watch`."""

    def __init__(self, report: Callable[[FigureChange], None]) -> None:
        self._report = report
        self._makes_copies = False
        self._watched: dict[Any, FigureCopy | None] = {}

    def expect(self, code: str) -> None:
        """A copy must be made before the change, so only code that replaces a plot's data pays for one."""
        if not self._makes_copies and any(setter in code for setter in _SETTERS):
            self._makes_copies, self._watched = True, {}

    def watch(self, figures: Sequence[Any]) -> None:
        """These, and no others."""
        self._watched = {
            one: self._watched[one] if one in self._watched else self._begin(one) for one in figures
        }

    def forget(self, figure: Any) -> None:
        self._watched.pop(figure, None)

    def _begin(self, figure: Any) -> FigureCopy | None:
        usual = getattr(figure.stale_callback, "usual", figure.stale_callback)  # pyplot's, if interactive

        marks = _marks(figure)

        def notice(changed: Any, is_stale: bool) -> None:
            if figure in self._watched:
                self._report(FigureChange(figure, self._watched.pop(figure), marks))
            if usual:
                usual(changed, is_stale)

        vars(notice)["usual"] = usual
        figure.stale_callback = notice
        with suppress(Exception):  # it may hold something that cannot be pickled
            return FigureCopy(figure) if self._makes_copies else None
        return None


def _marks(figure: Any) -> int:
    return sum(
        len(kind) for one in figure.axes for kind in (one.lines, one.collections, one.patches, one.images)
    )


@contextmanager
def unwatched(figure: Any) -> Iterator[None]:
    """Saving a figure sets its size and colours, and puts them back."""
    callback, figure.stale_callback = figure.stale_callback, None
    try:
        yield
    finally:
        figure.stale_callback = callback

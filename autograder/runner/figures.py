"""Keeps the figures that a notebook draws, by cell and by question, and closes them as Jupyter does.

matplotlib is never imported here: pyplot is hooked if and when the notebook imports it.
"""

import sys
from collections.abc import Sequence
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import pairwise
from types import ModuleType
from typing import Any

from autograder.runner.figure_changes import FigureChange, FigureWatcher, unwatched
from autograder.runner.figure_copies import (
    FigureCopy,
    copy_before_clearing,
    forget_shown,
    is_blank,
    note_shown,
)

_PYPLOT = "matplotlib.pyplot"
_MOST_KEPT = 150  # a figure takes a megabyte or two of the student's memory
_MOST_COPIES = 30  # in a row, or an animation that is only shown would use up the time limit
_MOST_WATCHED = 30  # of the latest figures

_started: list["Figures"] = []


def current() -> "Figures":
    """The `Figures` that was started last."""
    return _started[-1] if _started else Figures(())


class Figures:
    """`questions` are in the reference's order."""

    def __init__(self, questions: Sequence[str]) -> None:
        self.started = self.live = False
        self._questions = list(questions)
        self._new: list[Any] = []  # since the last cell ended
        self._kept: list[tuple[int | None, Any]] = []  # with their cells; None for a figure that was dropped
        self._checks: list[tuple[str, int]] = []  # each check, and how many figures came before it
        self._cleared: list[Any] = []  # those that a copy has replaced, until they are drawn on again
        self._copies = 0  # since a cell ended or a figure was saved
        self.watcher = FigureWatcher(lambda change: self._new.append(change))

    def start(self, *, live: bool = False) -> None:
        """Begin to record. With `live`, a real kernel shows and closes the figures."""
        self.started, self.live = True, live
        _started[:] = [self]
        if _PYPLOT in sys.modules:
            _hook(sys.modules[_PYPLOT])
        elif _PyplotFinder not in sys.meta_path:
            sys.meta_path.insert(0, _PyplotFinder)

    def end_cell(self, cell: int | None) -> None:
        self._kept += [(cell, figure) for figure in self._finish_new()]
        for index in range(len(self._kept) - _MOST_KEPT):
            self._kept[index] = self._kept[index][0], None
        self._watch()

    def end_question(self, question: str) -> None:
        """Call at each `check(question)`. A figure of the same cell counts, and stays open."""
        if self.live:
            self.end_cell(None)
        self._add_redrawn()
        self._checks.append((question, len(self._kept) + len(self._new)))
        self._watch()

    def add(self, figure: Any) -> None:
        self._add_redrawn()
        if figure not in self._new:
            self._new.append(figure)
            if len(self._new) > _MOST_KEPT:
                self._new[-_MOST_KEPT - 1] = None

    def note_saved(self, figure: Any) -> None:
        note_shown(figure)
        self._copies = 0  # a copy costs far less than saving does

    def note_erased(self) -> None:
        """The cell's output is wiped, and with it the frames so far of a live plot."""
        self._new = [one for one in self._new if not isinstance(one, FigureCopy)]
        forget_shown(*self._new, *self._cleared)

    def before_clearing(self, axes: Any) -> None:
        """A figure that was saved or shown leaves a copy in its place. What is drawn on it next is new."""
        figure = axes.figure.figure
        if axes in figure.axes:  # or else it is only being made
            self.watcher.forget(figure)
        if self._copies >= _MOST_COPIES or not (copy := copy_before_clearing(axes)):
            return
        self._copies += 1
        self._add_redrawn()
        if figure in (entries := self._entries()):
            for change in entries:
                if isinstance(change, FigureChange) and change.figure is figure:
                    change.figure = copy
            self._new = [copy if one is figure else one for one in self._new]
            self._kept = [(cell, copy if one is figure else one) for cell, one in self._kept]
            self._cleared = [*self._cleared[-_MOST_COPIES:], figure]

    def take_new(self) -> list[Any]:
        """Close the figures drawn since the last time, and hand them over. What a test does is no change."""
        self.watcher.watch(())
        return _made(self._finish_new())

    def close_all(self) -> None:
        if not self.live and (close := getattr(sys.modules.get(_PYPLOT), "close", None)):
            close("all")

    def of_cell(self, cell: int | None) -> list[Any]:
        places = [at for at, (where, _) in enumerate(self._kept) if where == cell]
        return _drawn_in(self._entries(), [places])

    def of_question(self, question: str) -> list[Any]:
        """Those between the question's check and another question's check before it."""
        self._add_redrawn()
        entries = self._entries()
        entries = [
            None if isinstance(one, FigureChange) and not one.may_be_new_data else one for one in entries
        ]
        places = range(len(entries))
        for start, end in pairwise([0, *(count for _, count in self._checks), len(entries)]):
            if _made(entries[start:end]):  # so a change there only mends an earlier question's figure
                entries[start:end] = [
                    None if isinstance(one, FigureChange) else one for one in entries[start:end]
                ]
        stretches, start, end, previous = [], 0, 0, ""
        for name, count in self._checks:
            start, end, previous = start if name == previous else end, count, name
            if name == question:
                stretches.append(places[start:end])
        return _drawn_in(entries, stretches or [places[slice(*self._place_without_check(question))]])

    def _entries(self) -> list[Any]:
        """Each is a figure, its copy, a `FigureChange` to an earlier one, or None."""
        return [entry for _, entry in self._kept] + self._new

    def _finish_new(self) -> list[Any]:
        self._add_redrawn()
        self.close_all()
        new, self._new, self._copies = self._new, [], 0
        note_shown(*new)
        return new

    def _watch(self) -> None:
        figures = [one for one in _made(self._entries()) if not isinstance(one, FigureCopy)]
        self.watcher.watch(figures[-_MOST_WATCHED:])

    def _add_redrawn(self) -> None:
        if redrawn := [figure for figure in self._cleared if not is_blank(figure)]:
            self._cleared = [figure for figure in self._cleared if figure not in redrawn]
            for figure in redrawn:
                self.add(figure)

    def _place_without_check(self, question: str) -> tuple[int, int | None]:
        position = self._questions.index(question) if question in self._questions else 0
        first = dict(reversed(self._checks))
        start = max((first[name] for name in self._questions[:position] if name in first), default=0)
        later = [first[name] for name in self._questions[position + 1 :] if first.get(name, 0) > start]
        return start, min(later, default=None)


def _drawn_in(entries: list[Any], stretches: Sequence[Sequence[int]]) -> list[Any]:
    """The figures that the last stretch to make any made, or else changed, as the stretches left them.

    A last cell that checks everything again makes none.
    """
    parts = [[entries[at] for at in stretch] for stretch in reversed(stretches)]
    changed = ([one.figure for one in part if isinstance(one, FigureChange)] for part in parts)
    found = []
    for figure in dict.fromkeys(next(filter(None, map(_made, [*parts, *changed])), [])):
        changes = {
            at: one
            for at, one in enumerate(entries)
            if isinstance(one, FigureChange) and one.figure is figure
        }
        last = max(at for stretch in stretches for at in stretch if at in changes or entries[at] is figure)
        left = next((change.before for at, change in changes.items() if at > last), None) or figure
        found.append(left.figure if isinstance(left, FigureCopy) else left)
    return found


def _made(entries: list[Any]) -> list[Any]:
    """Jupyter shows no empty figure, such as the one that `plt.clf()` makes after `plt.show()`."""
    return [one for one in entries if one is not None and not isinstance(one, FigureChange) and one.axes]


def _hook(pyplot: Any) -> None:
    if hasattr(pyplot.figure, "records_figures"):
        return
    make_figure, show_figures = pyplot.figure, pyplot.show
    clear_axes, print_figure = pyplot.Axes.clear, pyplot.FigureCanvasBase.print_figure
    show_figure, clear_current = pyplot.Figure.show, pyplot.cla

    @wraps(make_figure)
    def figure(*args: Any, **kwargs: Any) -> Any:
        made = make_figure(*args, **kwargs)
        current().add(made)
        return made

    @wraps(show_figures)
    def show(*args: Any, **kwargs: Any) -> None:
        note_shown(*(one.canvas.figure for one in pyplot._pylab_helpers.Gcf.get_all_fig_managers()))
        if current().live:
            show_figures(*args, **kwargs)
        current().close_all()

    @wraps(show_figure)
    def show_one(figure: Any, *args: Any, **kwargs: Any) -> None:
        note_shown(figure)
        show_figure(figure, *args, **kwargs)

    @wraps(print_figure)
    def save(canvas: Any, *args: Any, **kwargs: Any) -> Any:
        current().note_saved(canvas.figure)
        with unwatched(canvas.figure):
            return print_figure(canvas, *args, **kwargs)

    @wraps(clear_axes)
    def clear(axes: Any) -> None:  # `cla` calls it, and `clf` does before it removes anything
        current().before_clearing(axes)
        clear_axes(axes)

    @wraps(clear_current)
    def cla() -> None:
        if pyplot.get_fignums():  # after `show`, it would make a blank plot that passes for the last one
            clear_current()

    vars(figure)["records_figures"] = True
    pyplot.figure, pyplot.show, pyplot.cla = figure, show, cla
    pyplot.Figure.show, pyplot.FigureCanvasBase.print_figure, pyplot.Axes.clear = show_one, save, clear


class _PyplotFinder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == _PYPLOT else None
        if spec and spec.origin:
            spec.loader = _PyplotLoader(name, spec.origin)
        return spec


class _PyplotLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _hook(module)

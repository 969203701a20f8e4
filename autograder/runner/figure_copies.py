"""Copies a figure that was saved or shown just before it is cleared, as its picture would outlast that."""

import io
import pickle
import sys
from contextlib import suppress
from functools import cached_property
from types import FunctionType
from typing import Any
from weakref import WeakSet

from autograder.runner.figure_artists import is_colour_bar

_LAST_COPY = "_autograder_copy"  # an attribute of a cleared figure

_shown: WeakSet[Any] = WeakSet()  # since they were last cleared


class FigureCopy:
    """It stays pickled until someone looks at it."""

    def __init__(self, figure: Any) -> None:
        self.axes = list(figure.axes)  # the original's
        self._pickled = io.BytesIO()
        pickler = _Pickler(self._pickled, pickle.HIGHEST_PROTOCOL)
        self._held = pickler.held = []
        pickler.figure = figure
        pickler.dump(figure)

    @cached_property
    def figure(self) -> Any:
        unpickler = _Unpickler(io.BytesIO(self._pickled.getvalue()))
        unpickler.held = self._held
        return unpickler.load()


def note_shown(*values: Any) -> None:
    """Whatever is not a figure is passed over."""
    if kind := getattr(sys.modules.get("matplotlib.figure"), "Figure", None):
        _shown.update(value for value in values if isinstance(value, kind))


def forget_shown(*figures: Any) -> None:
    _shown.difference_update(figure for figure in figures if figure is not None)


def copy_before_clearing(axes: Any) -> FigureCopy | None:
    """A copy of its figure, if one is due. Axes are also cleared as they are made, before it lists them."""
    figure = axes.figure.figure
    if figure in _shown and axes in figure.axes and not is_blank(figure):
        _shown.remove(figure)
        vars(figure).pop(_LAST_COPY, None)
        with suppress(Exception):  # it may hold something that cannot be pickled
            setattr(figure, _LAST_COPY, copy := FigureCopy(figure))
            return copy
    return None


def as_last_shown(figure: Any, axes: list[Any]) -> tuple[Any, list[Any]]:
    """A figure and some of its Axes or, if it is still blank after clearing, their copies."""
    copy = vars(figure).get(_LAST_COPY)
    if copy is None or not is_blank(figure):
        return figure, axes
    chosen = [twin for one, twin in zip(copy.axes, copy.figure.axes, strict=True) if one in axes]
    return copy.figure, chosen or copy.figure.axes


def is_blank(figure: Any) -> bool:
    plots = (axes for axes in figure.axes if not is_colour_bar(axes))
    return not any(axes.has_data() or axes.texts or axes.tables for axes in plots)


class _Pickler(pickle.Pickler):
    """Functions and classes are held as they are, since a tick formatter is often a lambda."""

    figure: Any
    held: list[Any]

    def persistent_id(self, value: Any) -> int | None:
        if type(value) is FunctionType or isinstance(value, type):
            self.held.append(value)
            return len(self.held) - 1
        return None

    def reducer_override(self, value: Any) -> Any:
        if value is not self.figure:
            return NotImplemented
        make, arguments, state, *_ = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        state.pop("_restore_to_pylab", None)  # or else the copy would become pyplot's current figure
        return make, arguments, state


class _Unpickler(pickle.Unpickler):
    held: list[Any]

    def persistent_load(self, index: int) -> Any:
        return self.held[index]

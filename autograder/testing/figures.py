"""A student's plots as data: what is drawn, and how it is labelled."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from autograder.runner import figures
from autograder.runner.outputs import Outputs
from autograder.testing.values import Mismatch
from autograder.wire.classes import Remote
from autograder.wire.messages import OUTPUTS


@dataclass
class Line:
    x: np.ndarray
    y: np.ndarray
    label: str
    color: str  # as "#1f77b4"
    style: str  # "-", "--", "-." or ":"
    guide: bool = False  # a line to read the data against, such as that of `axhline`


@dataclass
class Points:
    """From one call of `scatter`, or of `plot` with markers and no line."""

    x: np.ndarray
    y: np.ndarray
    label: str
    colors: list[str]  # one for each point


@dataclass
class Bars:
    """One series of a bar chart or histogram. A horizontal bar's length is its height here."""

    positions: np.ndarray
    heights: np.ndarray
    widths: np.ndarray
    bottoms: np.ndarray
    names: list[str]  # the nearest tick label to each bar
    label: str
    horizontal: bool


@dataclass
class Plot:
    """What one Axes shows."""

    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    xlim: tuple[float, float]
    ylim: tuple[float, float]
    xticks: list[str]
    yticks: list[str]
    legend: list[str]
    texts: list[str]
    lines: list[Line]
    points: list[Points]
    bars: list[Bars]
    images: list[np.ndarray]
    slices: list[float]  # of a pie, as shares of the whole


@dataclass
class FigureData:
    title: str
    axes: list[Plot]


def figures_of(source: Any, /, *args: Any, **kwargs: Any) -> list[FigureData]:
    """The student's figures, in the order drawn. If there are none, the test fails.

    figures_of(student, "q3")                 # those in the cells of a question
    figures_of(student.fig)                   # a Figure, an Axes or a seaborn grid
    figures_of(student.plot_loss, [3, 2, 1])  # those that a call draws

    [plot] = figures_of(student, "q3")[-1].axes
    assert_same(plot.lines[0].y, [3, 2, 1])
    """
    __tracebackhide__ = True
    if len(args) == 1 and isinstance(args[0], str) and not callable(source):
        found = getattr(source, OUTPUTS).figures_of_question(args[0])
    elif callable(source):
        found = _outputs_beside(source).figures_drawn_by(source, *args, **kwargs)
    else:
        found = _outputs_beside(source).figures_of(source)
    if type(found) is not list or not found:
        raise Mismatch([], wanted="a figure", message="No figure was drawn.")
    return msgspec.convert(found, list[FigureData])


def _outputs_beside(value: Any) -> Any:
    """The `Outputs` of the process where the value lives."""
    parts = value.flat if type(value) is np.ndarray else value if type(value) in (list, tuple) else [value]
    if handles := [part for part in parts if isinstance(part, Remote)]:
        return handles[0]._global(OUTPUTS)
    if not figures.current().started:
        figures.Figures(()).start()
    return Outputs(figures.current())

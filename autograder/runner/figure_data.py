"""Reads what a matplotlib figure shows, as plain data. `testing.figures` names the fields."""

import sys
from itertools import starmap
from typing import Any

import numpy as np

from autograder.runner.figure_artists import (
    Fields,
    floats,
    hue_levels,
    in_order_of,
    is_colour_bar,
    names_by_colour,
)
from autograder.runner.figure_bars import bars_of
from autograder.runner.figure_copies import as_last_shown
from autograder.runner.figure_curves import lines_and_points


def figures_in(value: Any) -> list[Fields]:
    """From a Figure, an Axes, a seaborn grid, anything drawn on an Axes, or a sequence of these."""
    found: dict[Any, list[Any]] = {}
    for figure, axes in starmap(as_last_shown, _parts(value)):
        found.setdefault(figure, []).extend(one for one in axes if one not in found.get(figure, ()))
    return [_figure(figure, axes) for figure, axes in found.items()]


def _parts(value: Any) -> list[tuple[Any, list[Any]]]:
    if "matplotlib.figure" not in sys.modules:
        return []
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        return [part for item in value for part in _parts(item)]
    if isinstance(value, Axes):
        return [(value.figure.figure, [value])]
    # scikit-learn's displays call it `figure_`.
    for figure in (value, getattr(value, "figure", None), getattr(value, "figure_", None)):
        if isinstance(figure, Figure):
            return [(figure, figure.axes)]
    return []


def _figure(figure: Any, axes: list[Any]) -> Fields:
    shown = [one for one in axes if one.get_visible() and not is_colour_bar(one)]
    return {"title": figure.get_suptitle(), "axes": [_axes(figure, one) for one in shown]}


def _axes(figure: Any, axes: Any) -> Fields:
    from matplotlib.collections import QuadMesh
    from matplotlib.patches import Wedge

    same_x, same_y = (_twins(axes, shared) for shared in (axes.get_shared_x_axes(), axes.get_shared_y_axes()))
    twins = same_x + same_y
    legends = [one.get_legend() for one in twins if one.get_legend()][:1] or figure.legends
    names = names_by_colour(legends)
    lines, points = lines_and_points(axes, names)
    levels = hue_levels(axes, names)
    grids = [*axes.images, *(one for one in axes.collections if isinstance(one, QuadMesh))]
    titles = [one.get_title(side) for one in twins for side in ("center", "left", "right")]
    is_alone = all(one in twins or is_colour_bar(one) for one in figure.axes)
    return {
        "title": next(filter(None, titles), figure.get_suptitle() if is_alone else ""),
        "xlabel": next(filter(None, (one.get_xlabel() for one in same_x)), figure.get_supxlabel()),
        "ylabel": next(filter(None, (one.get_ylabel() for one in same_y)), figure.get_supylabel()),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xlim": tuple(map(float, axes.get_xlim())),
        "ylim": tuple(map(float, axes.get_ylim())),
        "xticks": [label.get_text() for label in axes.get_xticklabels()],
        "yticks": [label.get_text() for label in axes.get_yticklabels()],
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "texts": [text.get_text() for text in axes.texts],
        "lines": in_order_of(levels, lines),
        "points": points,
        "bars": in_order_of(levels, bars_of(axes, names)),
        "images": [floats(grid.get_array()) for grid in grids if grid.get_array() is not None],
        "slices": [float(one.theta2 - one.theta1) / 360 for one in axes.patches if isinstance(one, Wedge)],
    }


def _twins(axes: Any, shared: Any) -> list[Any]:
    """The Axes itself, and then those that share an axis with it and lie on top of it."""
    place = axes.get_position(original=True).bounds
    others = [one for one in axes.figure.axes if one is not axes and shared.joined(axes, one)]
    return [axes, *(one for one in others if one.get_position(original=True).bounds == place)]

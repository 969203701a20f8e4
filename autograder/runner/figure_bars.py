"""Reads the bars of an Axes alike, whether they are drawn as rectangles or as an outline."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from autograder.runner.figure_artists import (
    Fields,
    Names,
    colour_of,
    default_colours,
    filled_areas,
    floats,
    is_horizontal,
    label_of,
)


@dataclass
class _Series:
    boxes: Any  # a row for each bar: its start, width, bottom and height
    horizontal: bool
    label: str


def bars_of(axes: Any, names: Names) -> list[Fields]:
    found = [*_rectangles(axes, names), *_outlines(axes, names), *_stairs(axes, names), *_fills(axes, names)]
    return [_fields(axes, one) for one in found or _stepped_lines(axes, names) if len(one.boxes)]


def _fields(axes: Any, series: _Series) -> Fields:
    starts, widths, bottoms, heights = series.boxes.T
    positions = starts + widths / 2
    axis = axes.yaxis if series.horizontal else axes.xaxis
    ticks, words = np.asarray(axis.get_ticklocs()), [label.get_text() for label in axis.get_ticklabels()]
    named = len(words) == len(ticks) > 0
    return {
        "positions": positions,
        "heights": heights,
        "widths": widths,
        "bottoms": bottoms,
        "names": [words[np.abs(ticks - position).argmin()] if named else "" for position in positions],
        "label": series.label,
        "horizontal": series.horizontal,
    }


def _rectangles(axes: Any, names: Names) -> list[_Series]:
    from matplotlib.container import BarContainer

    found = []
    for bars in axes.containers:
        if isinstance(bars, BarContainer) and bars:
            horizontal = bars.orientation == "horizontal"
            boxes = floats([(bar.get_x(), bar.get_width(), bar.get_y(), bar.get_height()) for bar in bars])
            label = label_of(bars[0], names, bars)
            found.append(_Series(boxes[:, [2, 3, 0, 1]] if horizontal else boxes, horizontal, label))
    # A loop, or seaborn with a palette, draws one series a bar at a time.
    is_one_series = all(len(one.boxes) == 1 and not one.label for one in found)
    if is_one_series and len({one.boxes[0, 0] for one in found}) == len(found) > 1:
        return [replace(found[0], boxes=np.concatenate([one.boxes for one in found]))]
    return found


def _outlines(axes: Any, names: Names) -> list[_Series]:
    """Those of `hist` with a `histtype` of "step" or "stepfilled". It draws a call's last series first."""
    from matplotlib.patches import Polygon

    calls: list[list[_Series]] = []
    colour = ""
    for patch in reversed(axes.patches):
        sticky = patch.sticky_edges
        if type(patch) is not Polygon or not patch.get_visible() or not (sticky.x or sticky.y):
            continue
        places, values = floats(patch.get_xy()).T[:: -1 if is_horizontal(patch) else 1]
        # A filled one returns along its base, and a hollow one ends on it.
        count = len(places) // 2 + 1 if patch.get_closed() else len(places) - 1
        base = values[count:][::-1] if patch.get_closed() else values[0]
        series = _steps(patch, names, places[1:count], base, values[1:count])
        earlier = calls[-1][-1] if calls else None
        if earlier is None or not np.array_equal(earlier.boxes[:, :2], series.boxes[:, :2]):
            calls.append([series])
        elif stacked := _stacked(series, earlier, None if patch.get_closed() else values[[0, -1]]):
            calls[-1].append(stacked)
        elif (colour, colour_of(patch)) in pairwise(default_colours()):
            calls[-1].append(series)
        else:
            calls.append([series])
        colour = colour_of(patch)
    return [series for call in reversed(calls) for series in call]


def _stacked(series: _Series, lower: _Series, feet: Any) -> _Series | None:
    """The series as it stands on `lower`, if it does. A hollow outline shows that only at its two `feet`."""
    below, tops = (one.boxes[:, 2:].sum(axis=1) for one in (lower, series))
    found, wanted = (series.boxes[:, 2], below) if feet is None else (feet, np.r_[below[:1], below[-1:]])
    if not (wanted.any() and np.allclose(found, wanted, atol=0)):
        return None
    return replace(series, boxes=np.column_stack([series.boxes[:, :2], below, tops - below]))


def _stairs(axes: Any, names: Names) -> list[_Series]:
    from matplotlib.patches import StepPatch

    found = []
    for patch in axes.patches:
        if isinstance(patch, StepPatch) and patch.get_visible():
            tops, edges, base = patch.get_data()
            boxes = _boxes(edges[:-1], edges[1:], 0 if base is None else base, tops)
            found.append(_Series(boxes, patch.orientation == "horizontal", label_of(patch, names)))
    return found


def _fills(axes: Any, names: Names) -> list[_Series]:
    """Those of `fill_between` with a `step`, which is how seaborn fills an outline."""
    return [
        _steps(area, names, places, base, top)
        for area, places, base, top in filled_areas(axes)
        if not np.diff(places).all() and _has_level_steps(places, top) and _has_level_steps(places, base)
    ]


def _stepped_lines(axes: Any, names: Names) -> list[_Series]:
    """Those of `step`, and seaborn's hollow outlines. Unlike a ROC curve, they never turn back or stall."""
    found = []
    for line in axes.lines:
        if line.get_drawstyle() != "default" and line.get_visible():
            direction = -1 if is_horizontal(line) else 1
            given = floats(line.get_xydata()).T[::direction][0]
            if np.isfinite(given).all() and (np.diff(given) > 0).all():
                places, values = floats(line.get_path().vertices).T[::direction]
                found.append(_steps(line, names, places, 0, values))
    return found


def _has_level_steps(places: Any, values: Any) -> bool:
    return not np.diff(values)[np.diff(places) != 0].any()


def _steps(artist: Any, names: Names, places: Any, base: Any, top: Any) -> _Series:
    """A bar under each level stretch of an outline."""
    at = np.flatnonzero(np.diff(places))
    boxes = _boxes(places[at], places[at + 1], np.broadcast_to(base, top.shape)[at], top[at])
    return _Series(boxes, is_horizontal(artist), label_of(artist, names))


def _boxes(starts: Any, ends: Any, bottoms: Any, tops: Any) -> Any:
    starts, ends, bottoms, tops = np.broadcast_arrays(*map(floats, (starts, ends, bottoms, tops)))
    return np.column_stack([starts, ends - starts, bottoms, tops - bottoms])

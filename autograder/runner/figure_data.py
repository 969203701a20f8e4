"""Reads what a matplotlib figure shows, as plain data. `testing.figures` names the fields."""

import sys
from typing import Any

import numpy as np

Fields = dict[str, Any]


def figures_in(value: Any) -> list[Fields]:
    """From a Figure, an Axes, a seaborn grid, anything drawn on an Axes, or a sequence of these."""
    found: dict[Any, list[Any]] = {}
    for figure, axes in _parts(value):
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
    shown = [one for one in axes if one.get_visible() and one.get_label() != "<colorbar>"]
    return {"title": figure.get_suptitle(), "axes": [_axes(figure, one) for one in shown]}


def _axes(figure: Any, axes: Any) -> Fields:
    from matplotlib.collections import PathCollection, QuadMesh
    from matplotlib.container import BarContainer
    from matplotlib.patches import Wedge

    legends = [axes.get_legend()] if axes.get_legend() else figure.legends
    names = _names_by_colour(legends)
    lines, points = _lines_and_markers(axes, names)
    points += [_scatter(one) for one in axes.collections if isinstance(one, PathCollection)]
    grids = [*axes.images, *(one for one in axes.collections if isinstance(one, QuadMesh))]
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    alone = figure.get_suptitle() if sum(one.get_label() != "<colorbar>" for one in figure.axes) == 1 else ""
    return {
        "title": next(filter(None, titles), alone),
        "xlabel": axes.get_xlabel() or figure.get_supxlabel(),
        "ylabel": axes.get_ylabel() or figure.get_supylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xlim": tuple(map(float, axes.get_xlim())),
        "ylim": tuple(map(float, axes.get_ylim())),
        "xticks": [label.get_text() for label in axes.get_xticklabels()],
        "yticks": [label.get_text() for label in axes.get_yticklabels()],
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "texts": [text.get_text() for text in axes.texts],
        "lines": lines,
        "points": [one for one in points if len(one["x"])],
        "bars": [_bars(axes, one, names) for one in axes.containers if isinstance(one, BarContainer) and one],
        "images": [_filled(grid.get_array()) for grid in grids if grid.get_array() is not None],
        "slices": [float(one.theta2 - one.theta1) / 360 for one in axes.patches if isinstance(one, Wedge)],
    }


def _lines_and_markers(axes: Any, names: dict[str, str]) -> tuple[list[Fields], list[Fields]]:
    """`plot(x, y, "o")` looks like a scatter plot, so it counts as one."""
    from matplotlib.container import ErrorbarContainer

    error_bars = [one for one in axes.containers if isinstance(one, ErrorbarContainer)]
    caps = {cap for one in error_bars for cap in one.lines[1]}
    labelled = {one.lines[0]: one for one in error_bars}
    lines, points = [], []
    for line in axes.lines:
        if line in caps or not line.get_visible() or not len(line.get_xydata()):
            continue
        colour = _colour(line.get_color())
        x, y = _coordinates(line.get_xdata), _coordinates(line.get_ydata)
        # pandas plots regular dates as counts of periods.
        if (frequency := getattr(axes, "freq", None)) and x.dtype.kind == "f":
            periods = sys.modules["pandas"].PeriodIndex.from_ordinals(x.astype(int), freq=frequency)
            x = periods.to_timestamp().to_numpy()
        label = _label(labelled.get(line, line)) or names.get(colour, "")
        if line.get_linestyle() == "None":
            points.append({"x": x, "y": y, "label": label, "colors": [colour] * len(x)})
        else:
            lines.append({"x": x, "y": y, "label": label, "color": colour, "style": line.get_linestyle()})
    return lines, points


def _coordinates(get: Any) -> Any:
    """Words and dates as they were given, and all else as floats."""
    given = np.ravel(get(orig=True))
    is_text = given.dtype.kind in "UO" and all(isinstance(value, str) for value in given)
    return given.astype(str) if is_text else given if given.dtype.kind == "M" else _filled(get(orig=False))


def _scatter(collection: Any) -> Fields:
    collection.update_scalarmappable()
    x, y = _filled(collection.get_offsets()).T
    faces = collection.get_facecolor()
    faces = faces if len(faces) else collection.get_edgecolor()
    unique, which = np.unique(np.reshape(faces, (-1, 4)), axis=0, return_inverse=True)
    colours = np.array([_colour(colour) for colour in unique], dtype=str)[which.ravel()]
    return {"x": x, "y": y, "label": _label(collection), "colors": np.resize(colours, len(x)).tolist()}


def _bars(axes: Any, bars: Any, names: dict[str, str]) -> Fields:
    horizontal = bars.orientation == "horizontal"
    boxes = np.array([(bar.get_x(), bar.get_y(), bar.get_width(), bar.get_height()) for bar in bars], float)
    starts, bottoms, widths, heights = boxes.T[[1, 0, 3, 2]] if horizontal else boxes.T
    positions = starts + widths / 2
    axis = axes.yaxis if horizontal else axes.xaxis
    ticks, words = np.asarray(axis.get_ticklocs()), [label.get_text() for label in axis.get_ticklabels()]
    named = len(words) == len(ticks) > 0
    return {
        "positions": positions,
        "heights": heights,
        "widths": widths,
        "bottoms": bottoms,
        "names": [words[np.abs(ticks - position).argmin()] if named else "" for position in positions],
        "label": _label(bars) or _label(bars[0]) or names.get(_colour(bars[0].get_facecolor()), ""),
        "horizontal": horizontal,
    }


def _names_by_colour(legends: list[Any]) -> dict[str, str]:
    """seaborn and `legend(["a", "b"])` label the legend alone, so only colour ties a name to its data."""
    names: dict[str, str] = {}
    for legend in legends:
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False):
            get_colour = getattr(handle, "get_facecolor", None) or getattr(handle, "get_color", None)
            if get_colour and np.size(colour := get_colour()) in (1, 3, 4):
                names.setdefault(_colour(colour), text.get_text())
    return names


def _label(artist: Any) -> str:
    label = str(artist.get_label() or "")
    return "" if label.startswith("_") else label


def _colour(colour: Any) -> str:
    from matplotlib.colors import to_hex

    return to_hex(colour)


def _filled(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)

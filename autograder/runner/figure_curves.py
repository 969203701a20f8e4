"""Reads the lines and points of an Axes alike, whichever call drew them."""

import sys
from typing import Any

import numpy as np

from autograder.runner.figure_artists import (
    Fields,
    Names,
    colour_of,
    filled_areas,
    floats,
    is_horizontal,
    label_of,
)

_MOST_RULES = 10  # in one call of `hlines` or `vlines`. More are a rug, or the sticks of residuals


def lines_and_points(axes: Any, names: Names) -> tuple[list[Fields], list[Fields]]:
    """In the order drawn, except that guides follow the curves, and level or upright lines the slanted."""
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.colors import to_hex
    from matplotlib.lines import Line2D

    owners, trimmings, baselines = _parts_of_containers(axes)
    # Guides and scatters start from the first curve's colour, and must not take its name with it.
    taken = axes.get_legend_handles_labels()[1]
    spare = {colour: name for colour, name in names.items() if name not in taken}
    lines, rules, points = [], [], []
    for artist in axes.get_children():
        if artist in trimmings or not artist.get_visible():
            continue
        if isinstance(artist, PathCollection):
            points.append(_scatter(artist, spare))
        elif type(artist) is LineCollection:
            rules += _rules(artist, spare)
        elif isinstance(artist, Line2D) and np.size(artist.get_xydata()):
            (x, y), colour = _coordinates(axes, artist), to_hex(artist.get_color())
            is_guide = artist in baselines or not artist.get_transform().contains_branch(axes.transData)
            label = label_of(artist, spare if is_guide else names, owners.get(artist))
            style = str(artist.get_linestyle())
            # `plot(x, y, "o")` looks like a scatter plot, so it counts as one.
            if style == "None" or (not artist.get_linewidth() and artist.get_marker() != "None"):
                points.append({"x": x, "y": y, "label": label, "colors": [colour] * len(x)})
            else:
                lines.append(_line(x, y, label, colour, style, is_guide))
    if all(line["guide"] for line in lines):  # beside a curve, an area is only its shading
        lines += _tops_of_areas(axes, names)
    if any(map(_is_long_curve, lines)):
        lines = [line | {"guide": True} if _is_level_or_diagonal(line) else line for line in lines]
    lines = sorted(lines + rules, key=lambda line: (line["guide"], _is_level_or_upright(line)))
    return lines, [one for one in points if len(one["x"])]


def _line(x: Any, y: Any, label: str, colour: str, style: str, is_guide: bool) -> Fields:
    return {"x": x, "y": y, "label": label, "color": colour, "style": style, "guide": is_guide}


def _parts_of_containers(axes: Any) -> tuple[dict[Any, Any], set[Any], set[Any]]:
    """Of `errorbar` and `stem`: the container of each data line, the caps and sticks, and the baselines."""
    from matplotlib.container import ErrorbarContainer, StemContainer

    owners: dict[Any, Any] = {}
    trimmings: set[Any] = set()
    baselines = set()
    for one in axes.containers:
        if isinstance(one, ErrorbarContainer):
            owners[one.lines[0]] = one
            trimmings.update(one.lines[1], one.lines[2])
        elif isinstance(one, StemContainer):
            owners[one.markerline] = one
            trimmings.add(one.stemlines)
            baselines.add(one.baseline)
    return owners, trimmings, baselines


def _is_long_curve(line: Fields) -> bool:
    """The box of a box plot is none, since it ends where it starts."""
    x, y = line["x"], line["y"]
    return len(x) > 2 and bool(x[0] != x[-1] or y[0] != y[-1])


def _is_level_or_diagonal(line: Fields) -> bool:
    """Such as `plot([0, 1], [0, 1])` under a ROC curve."""
    x, y = line["x"], line["y"]
    return _is_level_or_upright(line) or (len(x) == 2 and x.tolist() == y.tolist())


def _is_level_or_upright(line: Fields) -> bool:
    x, y = line["x"], line["y"]
    return len(x) == 2 and bool(x[0] == x[1] or y[0] == y[1])


def _coordinates(axes: Any, line: Any) -> tuple[Any, Any]:
    from matplotlib.lines import AxLine

    if isinstance(line, AxLine):  # whose data are always the corners of a unit square
        start, slope = floats(line.get_xy1()), line.get_slope()
        end = line.get_xy2() if slope is None else start + np.array((0, 1) if np.isinf(slope) else (1, slope))
        x, y = floats([start, end]).T
        return x, y
    x, y = _as_given(line.get_xdata), _as_given(line.get_ydata)
    # pandas plots regular dates as counts of periods.
    if (frequency := getattr(axes, "freq", None)) and x.dtype.kind == "f":
        periods = sys.modules["pandas"].PeriodIndex.from_ordinals(x.astype(int), freq=frequency)
        x = periods.to_timestamp().to_numpy()
    return x, y


def _as_given(get: Any) -> Any:
    """Words and dates as they were given, and all else as floats."""
    given = np.ravel(get(orig=True))
    is_text = given.dtype.kind in "UO" and all(isinstance(value, str) for value in given)
    return given.astype(str) if is_text else given if given.dtype.kind == "M" else floats(get(orig=False))


def _rules(collection: Any, names: Names) -> list[Fields]:
    """The lines of `hlines` and `vlines`."""
    if len(collection.get_paths()) > _MOST_RULES:
        return []
    label, colour, style = label_of(collection, names), colour_of(collection), _style(collection)
    ends = [floats(segment).T for segment in collection.get_segments() if len(segment) == 2]
    return [_line(x, y, label, colour, style, True) for x, y in ends if x[0] == x[1] or y[0] == y[1]]


def _style(collection: Any) -> str:
    """A collection keeps only the lengths of its dashes and gaps."""
    dashes = collection.get_linestyle()[0][1]
    return "-" if dashes is None else "-." if len(dashes) > 2 else "--" if dashes[0] > dashes[1] else ":"


def _tops_of_areas(axes: Any, names: Names) -> list[Fields]:
    """Of those that stand on a level or on each other. A band of uncertainty does neither."""
    lines, below = [], None
    for area, places, base, top in filled_areas(axes):
        is_standing = not np.ptp(base) or (below is not None and np.array_equal(base, below))
        if is_standing and np.ptp(top) and np.diff(places).all():  # one with steps is read as bars
            x, y = (top, places) if is_horizontal(area) else (places, top)
            lines.append(_line(x, y, label_of(area, names), colour_of(area), "-", False))
            below = top
    return lines


def _scatter(collection: Any, names: Names) -> Fields:
    from matplotlib.colors import to_hex

    collection.update_scalarmappable()
    x, y = floats(collection.get_offsets()).T
    faces = collection.get_facecolor()
    faces = faces if len(faces) else collection.get_edgecolor()
    unique, which = np.unique(np.reshape(faces, (-1, 4)), axis=0, return_inverse=True)
    colours = np.array([to_hex(colour) for colour in unique], dtype=str)[which.ravel()]
    label = label_of(collection, names)
    return {"x": x, "y": y, "label": label, "colors": np.resize(colours, len(x)).tolist()}

"""Reads what all of matplotlib's artists have: a label, a colour and a direction."""

from typing import Any

import numpy as np

Fields = dict[str, Any]
Names = dict[str, str]  # the legend's text for each colour


def names_by_colour(legends: list[Any]) -> Names:
    """seaborn and `legend(["a", "b"])` label the legend alone, so only colour ties a name to its data."""
    names: Names = {}
    for legend in legends:
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False):
            if colour := colour_of(handle):
                names.setdefault(colour, text.get_text())
    return names


def label_of(artist: Any, names: Names, container: Any = None) -> str:
    labels = (str(one.get_label() or "") for one in (container, artist) if one is not None)
    return next((one for one in labels if one and one[0] != "_"), "") or names.get(colour_of(artist), "")


def hue_levels(axes: Any, names: Names) -> list[str]:
    """The names, in the legend's order, of what seaborn's `histplot`, `kdeplot` or `ecdfplot` drew by `hue`.

    These draw the last level first. Unlike matplotlib's, their artists stick to a range that starts at 0.
    """
    colours = {
        colour_of(artist)
        for artist in (axes.get_children() if len(names) > 1 else ())
        if any(len(edges) == 2 and not edges[0] for edges in artist.sticky_edges) and not label_of(artist, {})
    }
    named = [colour for colour in names if colour in colours]
    # A legend that is given only new words lists them as they were drawn, which the usual colours show.
    is_as_drawn = named[::-1] == default_colours()[: len(named)]
    return [names[colour] for colour in (named[::-1] if is_as_drawn else named)]


def in_order_of(levels: list[str], series: list[Fields]) -> list[Fields]:
    """Those that are named for a level change places with each other, and the rest keep theirs."""
    places = [at for at, one in enumerate(series) if one["label"] in levels and not one.get("guide")]
    moved = dict(zip(places, sorted(places, key=lambda at: levels.index(series[at]["label"])), strict=True))
    return [series[moved.get(at, at)] for at in range(len(series))]


def colour_of(artist: Any) -> str:
    """That of its face, or of its edge if it is hollow. Empty unless it has just one."""
    from matplotlib.colors import to_hex, to_rgba_array

    for getter in ("get_facecolor", "get_edgecolor", "get_color"):
        colours = to_rgba_array(getattr(artist, getter)()) if hasattr(artist, getter) else np.empty((0, 4))
        if colours[:, 3].any():
            return to_hex(colours[0]) if (colours == colours[0]).all() else ""
    return ""


def default_colours() -> list[str]:
    from matplotlib import rcParams
    from matplotlib.colors import to_hex

    return [to_hex(colour) for colour in rcParams["axes.prop_cycle"].by_key().get("color", ())]


def is_colour_bar(axes: Any) -> bool:
    return bool(axes.get_label() == "<colorbar>")


def is_horizontal(artist: Any) -> bool:
    """Whether an outline rises along x. A histogram leaves no margin on the axis that it rises along."""
    sticky = artist.sticky_edges
    return getattr(artist, "t_direction", "") == "y" or bool(sticky.x and not sticky.y)


def filled_areas(axes: Any) -> list[tuple[Any, Any, Any, Any]]:
    """Each unbroken `fill_between`, with its places, and the values of its base and its top at them."""
    from matplotlib.collections import PolyCollection

    areas = []
    for area in axes.collections:
        if not (isinstance(area, PolyCollection) and area.get_visible() and len(area.get_paths()) == 1):
            continue
        # The path has a start, one side, an end, the other side backwards, and the start again.
        corners = np.asarray(area.get_paths()[0].vertices)[:, :: -1 if is_horizontal(area) else 1]
        count = (len(corners) - 3) // 2
        there, back = corners[1 : count + 1], corners[count + 2 : -1][::-1]
        if count > 1 and np.array_equal(there[:, 0], back[:, 0]):
            base, top = sorted((there[:, 1], back[:, 1]), key=lambda y: (np.ptp(y) > 0, np.abs(y).sum()))
            areas.append((area, there[:, 0], base, top))
    return areas


def floats(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)

"""Lines up pandas values by their labels, and finds the first place where two of them differ."""

import sys
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

# Given two columns of one length, the position of the first difference.
FirstDifference = Callable[[Any, Any], int | None]

_MISSING = object()


def pandas_kind(value: object) -> str:
    """`"DataFrame"`, `"Series"`, `"Index"`, `"ExtensionArray"` or nothing. pandas is not imported."""
    pd: Any = sys.modules.get("pandas")
    kinds = (
        (pd.DataFrame, pd.Series, pd.Index, pd.api.extensions.ExtensionArray) if hasattr(pd, "api") else ()
    )
    return next((kind.__name__ for kind in kinds if issubclass(type(value), kind)), "")


def is_missing(value: object) -> bool:
    """Whether it is NaN, `pd.NA` or `pd.NaT`."""
    return value != value if type(value) is float else type(value).__name__ in ("NAType", "NaTType")


def cells(column: Any) -> Any:
    """A Series or index as an array. Each kind of missing value becomes NaN."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return np.asarray(column)
    values = np.fromiter(column, dtype=object, count=len(column))
    values[sys.modules["pandas"].isna(values)] = np.nan
    return values


def table_difference(actual: Any, expected: Any, ordered: bool, first: FirstDifference) -> str | None:
    """What is wrong with `actual`, or None. `expected` is a Series or a DataFrame."""
    pd = sys.modules["pandas"]
    is_series = pandas_kind(expected) == "Series"
    if is_series and isinstance(actual, Mapping):
        actual = pd.Series(list(actual.values()), pd.Index(list(actual), tupleize_cols=False), object)
    if pandas_kind(actual) != pandas_kind(expected):
        return f"It should be a {pandas_kind(expected)}."
    columns = [0] if is_series else _line_up(actual.columns, expected.columns, "column", ordered)
    if isinstance(columns, str):
        return columns
    rows = _line_up(actual.index, expected.index, "row", ordered)
    if isinstance(rows, str):
        return rows
    for place, their_place in enumerate(columns):
        got = cells(actual if is_series else actual.iloc[:, their_place])[rows]
        wanted = cells(expected if is_series else expected.iloc[:, place])
        if (row := first(got, wanted)) is not None:
            column = "" if is_series else f", column {_shown(expected.columns[place])}"
            where = f"Row {_shown(expected.index[row])}{column}"
            return f"{where} has {_shown(got[row])} where {_shown(wanted[row])} is expected."
    return None


def has_labels(index: Any) -> bool:
    """The rows that pandas numbers by default have none. An index from `groupby` has a name."""
    if index.name is not None or index.nlevels > 1 or index.dtype.kind not in "iu":
        return len(index) > 0
    if isinstance(index, sys.modules["pandas"].RangeIndex):
        return bool(len(index) and (index.start, index.step) != (0, 1))
    return not np.array_equal(index, np.arange(len(index)))


def _line_up(actual: Any, expected: Any, noun: str, ordered: bool) -> Any:
    """The position in `actual` of each expected label, or else what is wrong."""
    if (noun == "row" and not has_labels(expected)) or actual.equals(expected):
        if len(actual) != len(expected):
            return f"It has {len(actual):,} {noun}s where {len(expected):,} are expected."
        return np.arange(len(expected))
    places: dict[Any, deque[int]] = defaultdict(deque)  # a repeated label's rows pair up in order
    for place, label in enumerate(actual):
        places[_key(label)].append(place)
    found = []
    for label in expected:
        if not (left := places.get(_key(label))):
            return f"The {noun} {_shown(label)} is missing."
        found.append(left.popleft())
    if extra := [left[0] for left in places.values() if left]:
        return f"It has an extra {noun}, {_shown(actual[min(extra)])}."
    for place, their_place in enumerate(found if ordered else ()):
        if place != their_place:
            first, second = _shown(expected[place]), _shown(actual[place])
            return f"The {noun}s are out of order: {first} goes before {second}."
    return np.array(found, dtype=int)


def _key(label: Any) -> Any:
    if type(label) is tuple:
        return tuple(map(_key, label))
    if label is None or is_missing(label):
        return _MISSING
    if type(label) is float and not label.is_integer():
        return float(f"{label:.12g}")  # 0.1 * 3 labels the same row as 0.3
    return label


def _shown(value: Any) -> str:
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if type(value) is tuple:
        return f"({', '.join(map(_shown, value))})"[:100]
    if type(value) is int and value.bit_length() > 300:
        return "a huge integer"
    return (str(value) if type(value).__module__.startswith("pandas") else repr(value))[:100]

"""Reduces a result to numbers, strings, lists and dicts, so that feedback can look for patterns in it."""

import math
from collections.abc import Iterator, Mapping, Set
from typing import Any

import numpy as np

from autograder.judge.python_text import show
from autograder.remote.proxies import Handle
from autograder.testing.plain_values import is_number, items_of, mapping_of, plain, to_float
from autograder.testing.tables import has_labels, pandas_kind
from autograder.testing.values import AnyOrder, InOrder

_MOST_ITEMS = 200_000
_SCALARS = {int, float, str, bool, type(None)}


class Unordered(list[Any]):
    """The items of a set, or of a collection whose order is free, sorted by their text."""


class PlainTable(dict[Any, list[Any]]):
    """A DataFrame's columns."""


class Opaque:
    """An object, or a value too large to go through. It equals nothing."""


def plain_data(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, Handle):  # looking inside would call the student's code
        return Opaque()
    if isinstance(value, AnyOrder | InOrder):
        return unordered(plain_data(value.items)) if isinstance(value, AnyOrder) else plain_data(value.value)
    value = plain(value)
    if type(value) in _SCALARS or is_number(value):
        return value if type(value) in _SCALARS else to_float(value)
    if math.prod(getattr(value, "shape", ())) > _MOST_ITEMS:
        return Opaque()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return value.tolist()
    if pandas_kind(value) == "DataFrame":
        return PlainTable({name: plain_data(column.tolist()) for name, column in value.items()})
    is_labelled = isinstance(value, Mapping) or (pandas_kind(value) == "Series" and has_labels(value.index))
    if is_labelled and (mapping := mapping_of(value)) is not None:
        return {key: plain_data(item) for key, item in mapping.items()}
    if isinstance(value, Iterator):  # reading it would use it up
        return Opaque()
    if (items := items_of(value, ordered=False)) is None or len(items) > _MOST_ITEMS:
        return Opaque()
    found = [item if type(item) in _SCALARS else plain_data(item) for item in items]
    return unordered(found) if isinstance(value, Set) else found


def unordered(items: list[Any]) -> Unordered:
    return Unordered(sorted(items, key=rough_text))


def rough_text(data: Any) -> str:
    """Equal for values that are the same but for type or rounding."""
    return show(data, 20_000, rough=True)


def leaves(data: Any) -> list[Any]:
    """The single values in nested lists and dicts, in order."""
    if not isinstance(data, list | dict):
        return [data]
    if isinstance(data, list) and _SCALARS.issuperset(map(type, data)):
        return list(data)
    found = []
    for item in data.values() if isinstance(data, dict) else data:
        if isinstance(item, list | dict):
            found += leaves(item)
        else:
            found.append(item)
    return found

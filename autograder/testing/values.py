"""Comparison by value, so that a right answer passes whatever type it comes in."""

import cmath
import dataclasses
import math
from collections.abc import Iterable, Mapping, Set
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np

from autograder.testing.plain_values import (
    filled_in,
    is_number,
    is_numeric_array,
    items_of,
    mapping_of,
    plain,
    to_float,
)
from autograder.testing.tables import has_labels, is_missing, pandas_kind, table_difference
from autograder.wire.classes import Remote
from autograder.wire.sparse_arrays import is_sparse

RELATIVE = 1e-6
ABSOLUTE = 1e-8

_UNSET: Any = object()
_EASILY_READ = 10  # items


class Mismatch(AssertionError):
    """A value is not what the test wants: `expected` itself, or the kind of thing that `wanted` describes."""

    def __init__(self, actual: object, *, expected: object = _UNSET, wanted: str = "", message: str = ""):
        super().__init__(message)
        self.actual, self.expected, self.wanted, self.message = actual, expected, wanted, message

    def __str__(self) -> str:
        return f"{self.message} Expected {self.wanted or repr(self.expected)}, got {self.actual!r}".strip()


class AnyOrder:
    def __init__(self, items: Iterable[Any]) -> None:
        self.items = list(items)

    def __repr__(self) -> str:
        return f"any_order({self.items!r})"


class InOrder:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        return f"in_order({self.value!r})"


def any_order(items: Iterable[Any]) -> AnyOrder:
    """An expected collection whose order is free. A set serves too, and repeats still count.

    assert_same(student.primes_below(8), any_order([2, 3, 5, 7]))
    """
    return AnyOrder(items)


def in_order(value: Any) -> InOrder:
    """An expected frame, Series or dict whose rows, columns or keys must also come in this order.

    assert_same(student.top_five, in_order(counts.nlargest(5)))
    """
    return InOrder(value)


def same(actual: object, expected: object, *, rel: float = RELATIVE, abs: float = ABSOLUTE) -> bool:
    """Whether `actual` has the value of `expected`.

    An expected float is met within the tolerances, and an expected integer exactly. Any sequence, array or
    tensor serves for another, and any mapping for a dict. Frames and Series are matched by their labels.
    Booleans and strings are not numbers.
    """
    return _difference(actual, expected, rel, abs) is None


def assert_same(
    actual: object, expected: object, message: str = "", *, rel: float = RELATIVE, abs: float = ABSOLUTE
) -> None:
    """Fail, showing both values and where they differ, unless `same(actual, expected)`.

    assert_same(student.mse([1, 2], [1, 4]), 2.0)
    """
    __tracebackhide__ = True
    if (difference := _difference(actual, expected, rel, abs)) is not None:
        wanted = expected.value if isinstance(expected, InOrder) else expected
        raise Mismatch(actual, expected=wanted, message=f"{message} {difference}".strip())


def _difference(actual: Any, expected: Any, rel: float, abs: float) -> str | None:
    """None if they are the same. Otherwise where they differ, if that is hard to see, or an empty string."""
    ordered = type(expected) is InOrder
    actual, expected = plain(actual), plain(expected.value if ordered else expected)
    if isinstance(actual, Remote) or isinstance(expected, Remote):
        return _object_difference(actual, expected, rel, abs)
    if isinstance(expected, bool) or expected is None:
        is_same = actual is expected or (
            expected is None and type(actual) is not float and is_missing(actual)
        )
    elif isinstance(expected, int):
        is_same = is_number(actual) and bool(actual == expected)
    elif is_missing(expected):
        is_same = is_missing(actual)
    elif is_number(expected):
        is_same = is_number(actual) and _close(actual, expected, rel, abs)
    elif isinstance(expected, str):
        is_same = isinstance(actual, str) and actual == expected
    elif isinstance(expected, datetime | timedelta):
        is_same = isinstance(actual, datetime | timedelta) and bool(actual == expected)
    elif isinstance(expected, complex):
        is_same = type(actual) in (complex, float, int) and cmath.isclose(
            actual, expected, rel_tol=rel, abs_tol=abs
        )
    else:
        return _collection_difference(actual, expected, ordered, rel, abs)
    return None if is_same else ""


def _collection_difference(actual: Any, expected: Any, ordered: bool, rel: float, abs: float) -> str | None:
    if is_numeric_array(actual) and is_numeric_array(expected):
        return _array_difference(actual, expected, rel, abs)
    if is_sparse(actual) or is_sparse(expected):
        return _sparse_difference(actual, expected, rel, abs)
    if _by_label(actual, expected):
        return table_difference(actual, expected, ordered, partial(_first_difference, rel=rel, abs=abs))
    if isinstance(expected, Mapping):
        found = mapping_of(actual)
        if found is None or found.keys() != expected.keys():
            return ""
        if ordered and list(found) != list(expected):
            return "The keys are out of order."
        differences = (_difference(found[key], want, rel, abs) for key, want in expected.items())
        return next((one for one in differences if one is not None), None)
    if isinstance(expected, AnyOrder | Set):
        items = items_of(actual, ordered=False)
        wanted = expected.items if isinstance(expected, AnyOrder) else list(expected)
        return None if items is not None and _same_in_any_order(items, wanted, rel, abs) else ""
    if (sequence := items_of(expected, ordered=True)) is not None:
        items = items_of(actual, ordered=True)
        return "" if items is None else _sequence_difference(items, sequence, rel, abs)
    return _object_difference(actual, expected, rel, abs)


def _sequence_difference(actual: list[Any], expected: list[Any], rel: float, abs: float) -> str | None:
    is_long = len(expected) > _EASILY_READ
    if len(actual) != len(expected):
        return f"The length is {len(actual)}, not {len(expected)}." if is_long else ""
    for index, (item, want) in enumerate(zip(actual, expected, strict=True)):
        if (difference := _difference(item, want, rel, abs)) is not None:
            return f"The first difference is in item {index}. {difference}".strip() if is_long else difference
    return None


def _object_difference(actual: Any, expected: Any, rel: float, abs: float) -> str | None:
    if actual is expected:
        return None
    if dataclasses.is_dataclass(type(expected)):
        if not isinstance(actual, Remote) and type(actual).__name__ != type(expected).__name__:
            return ""
        for name in (field.name for field in dataclasses.fields(expected) if field.compare):
            difference = _difference(getattr(actual, name, _UNSET), getattr(expected, name), rel, abs)
            if difference is not None:
                return f"Its `{name}` differs. {difference}".strip()
        return None
    if isinstance(actual, Remote) and not isinstance(expected, Remote):
        is_data = type(expected).__module__.partition(".")[0] in ("builtins", "numpy", "pandas", "autograder")
        return "" if is_data else "An object cannot be compared across processes, though its attributes can."
    return None if type(actual) is type(expected) and bool(actual == expected) else ""


def _by_label(actual: Any, expected: Any) -> bool:
    """A plain sequence has no labels to get wrong, so it serves where the expected value has none either."""
    kind = pandas_kind(expected)
    if kind not in ("Series", "DataFrame"):
        return False
    if pandas_kind(actual) in ("Series", "DataFrame") or isinstance(actual, Mapping):
        return True
    return has_labels(expected.index) or (kind == "DataFrame" and has_labels(expected.columns))


def _close(actual: Any, expected: Any, relative: float, absolute: float) -> bool:
    got, want = to_float(actual), to_float(expected)
    if not math.isfinite(want):
        return got == want or (math.isnan(got) and math.isnan(want))
    return abs(got - want) <= max(absolute, relative * abs(want))


def _array_difference(actual: Any, expected: Any, relative: float, absolute: float) -> str | None:
    if actual.shape != expected.shape:
        return f"The shape is {actual.shape}, not {expected.shape}." if expected.size > _EASILY_READ else ""
    got, wanted = actual.ravel(), expected.ravel()
    place = _first_difference(got, wanted, rel=relative, abs=absolute)
    if place is None or expected.size <= _EASILY_READ:
        return None if place is None else ""
    index = [int(one) for one in np.unravel_index(place, expected.shape)]
    return f"Item {index} is {got[place]} where {wanted[place]} is expected."


def _first_difference(actual: Any, expected: Any, *, rel: float, abs: float) -> int | None:
    """Of two flat arrays of one length."""
    if not (is_numeric_array(actual) and is_numeric_array(expected)):
        pairs = enumerate(zip(actual.tolist(), expected.tolist(), strict=True))
        return next((place for place, pair in pairs if _difference(*pair, rel, abs) is not None), None)
    if expected.dtype.kind != "f":  # as Python's, since NumPy would compare a float with a rounded integer
        right = (
            actual == expected
            if actual.dtype == expected.dtype
            else actual.astype(object) == expected.astype(object)
        )
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            right = np.abs(actual - expected) <= np.maximum(abs, rel * np.abs(expected))
        if not (finite := np.isfinite(expected)).all():
            right = np.where(finite, right, (actual == expected) | (np.isnan(actual) & np.isnan(expected)))
    return None if right.all() else int(right.argmin())


def _sparse_difference(actual: Any, expected: Any, relative: float, absolute: float) -> str | None:
    if not (is_sparse(actual) and is_sparse(expected)) or len(expected.shape) != 2:
        dense = [filled_in(value) if is_sparse(value) else value for value in (actual, expected)]
        return (
            "" if any(one is None for one in dense) else _difference(dense[0], dense[1], relative, absolute)
        )
    if actual.shape != expected.shape:
        return f"The shape is {actual.shape}, not {expected.shape}."
    actual, expected = actual.tocsr(), expected.tocsr()
    rows, columns = ((actual != 0) + (expected != 0)).nonzero()
    if not len(rows):
        return None
    got, wanted = (np.asarray(one[rows, columns]).ravel() for one in (actual, expected))
    if (at := _first_difference(got, wanted, rel=relative, abs=absolute)) is None:
        return None
    return f"Row {rows[at]}, column {columns[at]} has {got[at]} where {wanted[at]} is expected."


def _same_in_any_order(items: list[Any], wanted: list[Any], relative: float, absolute: float) -> bool:
    if len(items) != len(wanted):
        return False
    # Sorting lines up equal collections, so that the search below nearly always stops at its first try.
    left = sorted(items, key=_sort_key, reverse=True)
    for want in sorted(wanted, key=_sort_key):
        for index in reversed(range(len(left))):
            if same(left[index], want, rel=relative, abs=absolute):
                del left[index]
                break
        else:
            return False
    return True


def _sort_key(value: Any) -> tuple[int, Any]:
    if type(value) is int:
        return 0, value
    value = plain(value)
    if is_number(value):
        return 0, to_float(value)
    if isinstance(value, str):
        return 1, value
    items = value.items if isinstance(value, AnyOrder) else items_of(value, ordered=False)
    return (3, 0) if items is None else (2, sorted(map(_sort_key, items)))

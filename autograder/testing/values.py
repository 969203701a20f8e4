"""Comparison by value, so that a right answer passes whatever type it comes in."""

import cmath
import dataclasses
import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Set, ValuesView
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.testing.tables import cells, has_labels, is_missing, pandas_kind, table_difference
from autograder.wire.classes import Remote
from autograder.wire.sparse_arrays import is_sparse
from autograder.wire.tensors import is_tensor, to_array

RELATIVE = 1e-6
ABSOLUTE = 1e-8

_UNSET: Any = object()
_PLAIN = {float, int, list, tuple, str, bool, dict}
_MOST_DENSE = 10_000_000  # cells of a sparse array that are worth filling in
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
    actual, expected = _plain(actual), _plain(expected.value if ordered else expected)
    if isinstance(actual, Remote) or isinstance(expected, Remote):
        return _object_difference(actual, expected, rel, abs)
    if isinstance(expected, bool) or expected is None:
        is_same = actual is expected or (
            expected is None and type(actual) is not float and is_missing(actual)
        )
    elif isinstance(expected, int):
        is_same = _is_number(actual) and bool(actual == expected)
    elif is_missing(expected):
        is_same = is_missing(actual)
    elif _is_number(expected):
        is_same = _is_number(actual) and _close(actual, expected, rel, abs)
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
    if _is_numeric_array(actual) and _is_numeric_array(expected):
        return _array_difference(actual, expected, rel, abs)
    if is_sparse(actual) or is_sparse(expected):
        return _sparse_difference(actual, expected, rel, abs)
    if _by_label(actual, expected):
        return table_difference(actual, expected, ordered, partial(_first_difference, rel=rel, abs=abs))
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(expected, Mapping):
        found = _mapping(actual)
        if found is None or found.keys() != expected.keys():
            return ""
        if ordered and list(found) != list(expected):
            return "The keys are out of order."
        pairs = ((found[key], value) for key, value in expected.items())
    elif isinstance(expected, AnyOrder | Set):
        items = _items(actual, ordered=False)
        wanted = expected.items if isinstance(expected, AnyOrder) else list(expected)
        return None if items is not None and _same_in_any_order(items, wanted, rel, abs) else ""
    elif (sequence := _items(expected, ordered=True)) is not None:
        items = _items(actual, ordered=True)
        if items is None or len(items) != len(sequence):
            return ""
        pairs = zip(items, sequence, strict=True)
    else:
        return _object_difference(actual, expected, rel, abs)
    for item, want in pairs:
        if (difference := _difference(item, want, rel, abs)) is not None:
            return difference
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


def as_number(value: object) -> float:
    """The value as a float. Anything but a real number fails the test, and so does NaN.

    assert 0 <= as_number(student.accuracy(y, guesses)) <= 1
    """
    number = _plain(value)
    if not _is_number(number) or number != number:
        raise Mismatch(value, wanted="a number")
    return _float(number)


def as_integer(value: object) -> int:
    """The value as an exact int: `512.0` serves, and `True` does not."""
    if type(value) is int:
        return value
    number = _plain(value)
    if not _is_number(number) or number != number or number in (math.inf, -math.inf) or number != int(number):
        raise Mismatch(value, wanted="a whole number")
    return int(number)


def as_list(value: object, *, length: int | None = None, ordered: bool = True) -> list[Any]:
    """The items of any sequence, or with `ordered=False` of a set too."""
    items = _items(value, ordered=ordered)
    if items is None or (length is not None and len(items) != length):
        raise Mismatch(value, wanted="a sequence" + ("" if length is None else f" of {length} items"))
    return items


def as_dict(value: object) -> dict[Any, Any]:
    """Any mapping, or a pandas Series, as a dict."""
    found = _mapping(value)
    if found is None:
        raise Mismatch(value, wanted="a dict")
    return dict(found)


def as_array(value: object, shape: tuple[int | None, ...] | None = None) -> NDArray[np.float64]:
    """Nested sequences of numbers as a float array. `None` in `shape` stands for any length."""
    wanted = "an array of numbers" + ("" if shape is None else f" of shape {shape}".replace("None", "any"))
    try:
        array = np.array(_numbers(value), dtype=float)
    except ValueError:
        raise Mismatch(value, wanted=wanted) from None
    if shape is not None and (
        array.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, array.shape, strict=True))
    ):
        raise Mismatch(value, wanted=wanted)
    return array


def _numbers(value: Any) -> object:
    value = _plain(value)
    if _is_numeric_array(value):
        return value
    if _is_number(value):
        return _float(value)
    if (items := _items(value, ordered=True)) is None:
        raise ValueError
    return [_numbers(item) for item in items]


def _plain(value: Any) -> Any:
    """A NumPy scalar as Python's, a tensor as an array, and a collection's handle as its contents."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Remote):
        return value._contents()
    if is_tensor(value):
        value = to_array(value)
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        if value.dtype.kind in "Mm":  # in nanoseconds it would become an integer
            value = value.astype(f"{value.dtype.kind}8[us]")
            return math.nan if np.isnat(value) else value.item()
        return float(value) if value.dtype.kind == "f" else value.item()
    return value


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Fraction | Decimal) and not isinstance(value, bool)


def _is_numeric_array(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iuf"


def _float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _close(actual: Any, expected: Any, relative: float, absolute: float) -> bool:
    got, want = _float(actual), _float(expected)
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
    if not (_is_numeric_array(actual) and _is_numeric_array(expected)):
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
        dense = [_filled_in(value) if is_sparse(value) else value for value in (actual, expected)]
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


def _filled_in(sparse: Any) -> Any:
    return sparse.toarray() if math.prod(sparse.shape) <= _MOST_DENSE else None


def _mapping(value: Any) -> Mapping[Any, Any] | None:
    value = _plain(value)
    if isinstance(value, Mapping) and not isinstance(value, Remote):
        return value
    return value.to_dict() if pandas_kind(value) == "Series" and value.index.is_unique else None


def _items(value: Any, *, ordered: bool) -> list[Any] | None:
    value = _plain(value)
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, np.ndarray):
        return value.tolist() if value.ndim == 1 and value.dtype.kind not in "Mm" else list(value)
    if isinstance(value, Remote):
        return None
    if isinstance(value, range | Iterator | ValuesView | deque):
        return list(value)
    if isinstance(value, Set):
        return None if ordered else list(value)
    if is_sparse(value):
        return _items(_filled_in(value), ordered=ordered)
    if kind := pandas_kind(value):
        return _items(value.to_numpy() if kind == "DataFrame" else cells(value), ordered=ordered)
    return None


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
    value = _plain(value)
    if _is_number(value):
        return 0, _float(value)
    if isinstance(value, str):
        return 1, value
    items = value.items if isinstance(value, AnyOrder) else _items(value, ordered=False)
    return (3, 0) if items is None else (2, sorted(map(_sort_key, items)))

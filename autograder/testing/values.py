"""Comparison by value, so that a right answer passes whatever type it comes in."""

import math
from collections.abc import Iterable, Iterator, Mapping, Set, ValuesView
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

RELATIVE = 1e-6
ABSOLUTE = 1e-8

_UNSET: Any = object()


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


def any_order(items: Iterable[Any]) -> AnyOrder:
    """An expected collection whose order is free. A set serves too, and repeats still count."""
    return AnyOrder(items)


def same(actual: object, expected: object, *, rel: float = RELATIVE, abs: float = ABSOLUTE) -> bool:
    """Whether `actual` has the value of `expected`.

    An expected float is met within the tolerances, and an expected integer exactly. Any sequence serves for
    a list, tuple or array, and any mapping for a dict. Booleans and strings are not numbers.
    """
    actual, expected = _scalar(actual), _scalar(expected)
    if isinstance(expected, bool) or expected is None:
        return actual is expected
    if isinstance(expected, int):
        return _is_number(actual) and bool(actual == expected)
    if _is_number(expected):
        return _is_number(actual) and _close(actual, expected, rel, abs)
    if isinstance(expected, str):
        return isinstance(actual, str) and actual == expected
    if isinstance(expected, Mapping):
        found = _mapping(actual)
        return (
            found is not None
            and found.keys() == expected.keys()
            and all(same(found[key], value, rel=rel, abs=abs) for key, value in expected.items())
        )
    if isinstance(expected, AnyOrder | Set):
        items = _items(actual, ordered=False)
        wanted = expected.items if isinstance(expected, AnyOrder) else list(expected)
        return items is not None and _same_in_any_order(items, wanted, rel, abs)
    if _is_numeric_array(actual) and _is_numeric_array(expected):
        return _same_arrays(actual, expected, rel, abs)
    if (sequence := _items(expected, ordered=True)) is not None:
        items = _items(actual, ordered=True)
        return (
            items is not None
            and len(items) == len(sequence)
            and all(same(item, want, rel=rel, abs=abs) for item, want in zip(items, sequence, strict=True))
        )
    return type(actual) is type(expected) and bool(actual == expected)


def assert_same(
    actual: object, expected: object, message: str = "", *, rel: float = RELATIVE, abs: float = ABSOLUTE
) -> None:
    """Fail, showing both values, unless `same(actual, expected)`."""
    __tracebackhide__ = True
    if not same(actual, expected, rel=rel, abs=abs):
        raise Mismatch(actual, expected=expected, message=message)


def as_number(value: object) -> float:
    """The value as a float. Anything but a real number fails the test, and so does NaN."""
    number = _scalar(value)
    if not _is_number(number) or number != number:
        raise Mismatch(value, wanted="a number")
    return _float(number)


def as_integer(value: object) -> int:
    """The value as an exact int: `512.0` serves, and `True` does not."""
    if type(value) is int:
        return value
    number = _scalar(value)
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


def _numbers(value: object) -> object:
    if _is_numeric_array(value):
        return value
    if _is_number(number := _scalar(value)):
        return _float(number)
    if (items := _items(value, ordered=True)) is None:
        raise ValueError
    return [_numbers(item) for item in items]


def _scalar(value: Any) -> Any:
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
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


def _same_arrays(actual: Any, expected: Any, relative: float, absolute: float) -> bool:
    if actual.shape != expected.shape:
        return False
    if expected.dtype.kind != "f":
        return bool(actual.tolist() == expected.tolist())
    if not np.isfinite(expected).all():
        return same(actual.tolist(), expected.tolist(), rel=relative, abs=absolute)
    with np.errstate(over="ignore"):
        return bool((np.abs(actual - expected) <= np.maximum(absolute, relative * np.abs(expected))).all())


def _pandas_kind(value: object) -> str:
    """The name of a pandas type, found without importing pandas."""
    return type(value).__name__ if type(value).__module__.partition(".")[0] == "pandas" else ""


def _mapping(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    return value.to_dict() if _pandas_kind(value) == "Series" and value.index.is_unique else None


def _items(value: Any, *, ordered: bool) -> list[Any] | None:
    if isinstance(value, list | tuple | range | Iterator | ValuesView):
        return list(value)
    if isinstance(value, np.ndarray):
        return None if value.ndim == 0 else value.tolist() if value.ndim == 1 else list(value)
    if isinstance(value, Set):
        return None if ordered else list(value)
    if _pandas_kind(value) and hasattr(value, "to_numpy"):
        return _items(value.to_numpy(), ordered=ordered)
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
    value = _scalar(value)
    if _is_number(value):
        return 0, _float(value)
    if isinstance(value, str):
        return 1, value
    items = value.items if isinstance(value, AnyOrder) else _items(value, ordered=False)
    return (3, 0) if items is None else (2, sorted(map(_sort_key, items)))

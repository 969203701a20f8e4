"""Gives a result in one known type, or fails the test if it is not that kind of value."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.testing.plain_values import is_number, is_numeric_array, items_of, mapping_of, plain, to_float
from autograder.testing.values import Mismatch


def as_number(value: object) -> float:
    """The value as a float. Anything but a real number fails the test, and so does NaN.

    assert 0 <= as_number(student.accuracy(y, guesses)) <= 1
    """
    number = plain(value)
    if not is_number(number) or number != number:
        raise Mismatch(value, wanted="a number")
    return to_float(number)


def as_integer(value: object) -> int:
    """The value as an exact int: `512.0` serves, and `True` does not."""
    if type(value) is int:
        return value
    number = plain(value)
    if not is_number(number) or number != number or number in (math.inf, -math.inf) or number != int(number):
        raise Mismatch(value, wanted="a whole number")
    return int(number)


def as_list(value: object, *, length: int | None = None, ordered: bool = True) -> list[Any]:
    """The items of any sequence, or with `ordered=False` of a set too.

    train, test = as_list(student.split(rows), length=2)
    """
    items = items_of(value, ordered=ordered)
    if items is None or (length is not None and len(items) != length):
        raise Mismatch(value, wanted="a sequence" + ("" if length is None else f" of {length} items"))
    return items


def as_dict(value: object) -> dict[Any, Any]:
    """Any mapping, or a pandas Series, as a dict."""
    found = mapping_of(value)
    if found is None:
        raise Mismatch(value, wanted="a dict")
    return dict(found)


def as_array(value: object, shape: tuple[int | None, ...] | None = None) -> NDArray[np.float64]:
    """Nested sequences of numbers as a float array. `None` in `shape` stands for any length.

    assert (as_array(student.softmax(scores), (3, None)) >= 0).all()
    """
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
    value = plain(value)
    if is_numeric_array(value):
        return value
    if is_number(value):
        return to_float(value)
    if (items := items_of(value, ordered=True)) is None:
        raise ValueError
    return [_numbers(item) for item in items]

"""Sees through the many types that one value can come in."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Set, ValuesView
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.testing.tables import cells, pandas_kind
from autograder.wire.classes import Remote
from autograder.wire.sparse_arrays import is_sparse
from autograder.wire.special_arrays import is_masked_array, without_mask
from autograder.wire.tensors import is_tensor, to_array

_PLAIN = {float, int, list, tuple, str, bool, dict}
_MOST_DENSE = 10_000_000  # cells of a sparse array that are worth filling in


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's, a tensor as an array, and a collection's handle as its contents."""
    if type(value) in _PLAIN or (type(value) is np.ndarray and value.ndim):
        return value
    if isinstance(value, Remote):
        return value._contents()
    if is_tensor(value):
        value = to_array(value)
    elif is_masked_array(value):
        value = without_mask(value)
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        if value.dtype.kind in "Mm":  # in nanoseconds it would become an integer
            value = value.astype(f"{value.dtype.kind}8[us]")
            return math.nan if np.isnat(value) else value.item()
        return float(value) if value.dtype.kind == "f" else value.item()
    return value


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Fraction | Decimal) and not isinstance(value, bool)


def is_numeric_array(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iuf"


def to_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def filled_in(sparse: Any) -> Any:
    return sparse.toarray() if math.prod(sparse.shape) <= _MOST_DENSE else None


def mapping_of(value: Any) -> Mapping[Any, Any] | None:
    value = plain(value)
    if isinstance(value, Mapping) and not isinstance(value, Remote):
        return value
    return value.to_dict() if pandas_kind(value) == "Series" and value.index.is_unique else None


def items_of(value: Any, *, ordered: bool) -> list[Any] | None:
    value = plain(value)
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
        return items_of(filled_in(value), ordered=ordered)
    if kind := pandas_kind(value):
        return items_of(value.to_numpy() if kind == "DataFrame" else cells(value), ordered=ordered)
    return None

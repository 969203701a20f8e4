"""Runner to judge: rebuilds plain data from untrusted bytes. Nothing is unpickled or evaluated."""

import math
import re
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime
from fractions import Fraction
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, msgpack

from autograder.wire.encode import MAX_DEPTH, MAX_INTEGER_BITS, MAX_ITEMS
from autograder.wire.frames import MAX_REPLY_BYTES, Garbled

_Tags = Annotated[bytes, Meta(max_length=MAX_ITEMS)]
_Atoms = Annotated[list[int | float | str | msgpack.Ext | bool | None], Meta(max_length=MAX_ITEMS)]
_unpack = msgpack.Decoder(tuple[_Tags, _Atoms]).decode

_DTYPE = re.compile(r"[<>|][biufcMm]\d{1,2}(\[\w{1,8}\])?")
_MOST_COLLISIONS = 1000


def decode(payload: bytes, object_of: Callable[[Any], object]) -> Any:
    """Raises `Garbled`, and nothing else. `object_of` turns a token into what stands for its object."""
    try:
        decoder = _Decoder(*_unpack(payload), object_of)
        value = decoder.take(0)
        if not decoder.finished():
            raise Garbled
    except Exception as error:
        raise Garbled from error
    return value


class _Decoder:
    def __init__(self, tags: bytes, atoms: list[Any], object_of: Callable[[Any], object]) -> None:
        self._tags, self._atoms, self._object_of = tags.decode("ascii"), atoms, object_of
        self._tag = self._atom = 0
        self._unsent = 0  # items that cost the sender nothing: those of ranges, and the rows of empty arrays

    def finished(self) -> bool:
        return self._tag == len(self._tags) and self._atom == len(self._atoms)

    def take(self, depth: int) -> Any:
        tag, atom = self._tags[self._tag], self._atoms[self._atom]
        self._tag += 1
        self._atom += 1
        if tag == "a":
            return atom
        if tag == "b":
            return bytes(atom.data)
        if tag == "u":
            return atom.data.decode("utf-8", "surrogatepass")
        if tag == "i":
            _require(len(atom.data) <= MAX_INTEGER_BITS // 8 + 1)
            return int.from_bytes(atom.data, "little", signed=True)
        _require(type(atom) is int and 0 <= atom <= len(self._atoms) - self._atom and depth <= MAX_DEPTH)
        if self._tags.startswith("*", self._tag):
            items = self._atoms[self._atom : self._atom + atom]
            self._tag += 1
            self._atom += atom
        else:
            items = [self.take(depth + 1) for _ in range(atom)]
        return items if tag == "l" else tuple(items) if tag == "t" else self._build(tag, items)

    def _build(self, tag: str, items: list[Any]) -> Any:
        match tag, items:
            case "n", [str(dtype), tuple(shape), bytes(data)] if _DTYPE.fullmatch(dtype):
                return np.frombuffer(data, dtype).reshape(self._shape(shape)).copy()
            case "d", _:
                return dict(zip(_keys(items[::2]), items[1::2], strict=True))
            case "s", _:
                return set(_keys(items))
            case "f", _:
                return frozenset(_keys(items))
            case "o", [token]:
                return self._object_of(token)
            case "N", [bool(is_text), tuple(shape), list(values)]:
                return _array_of(values, is_text).reshape(self._shape(shape))
            case "r", [int(start), int(stop), int(step)]:
                self._charge(len(range(start, stop, step)))
                return range(start, stop, step)
            case "c", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "q", [int(numerator), int(denominator)]:
                return Fraction(numerator, denominator)
            case "D", [bool(has_time), str(text)]:
                return (datetime if has_time else date).fromisoformat(text)
            case (("S" | "F" | "I"), _):
                return _pandas_value(tag, items)
        raise Garbled

    def _shape(self, shape: tuple[Any, ...]) -> tuple[int, ...]:
        _require(len(shape) <= 32 and all(type(size) is int and size >= 0 for size in shape))
        if 0 in shape:
            self._charge(math.prod(size or 1 for size in shape))
        return shape

    def _charge(self, items: int) -> None:
        self._unsent += items
        _require(self._unsent <= 8 * MAX_ITEMS)


def _require(condition: bool) -> None:
    if not condition:
        raise Garbled


def _keys(keys: list[Any]) -> list[Any]:
    """Keys that share one hash would take quadratic time to insert."""
    if len(keys) > _MOST_COLLISIONS:
        _require(max(Counter(map(hash, keys)).values()) <= _MOST_COLLISIONS)
    return keys


def _array_of(values: list[Any], is_text: bool) -> Any:
    if not is_text:
        return np.fromiter(values, dtype=object, count=len(values))
    # Every cell is as wide as the widest.
    _require(all(type(value) is str for value in values))
    _require(len(values) * max(map(len, values), default=0) <= MAX_REPLY_BYTES // 4)
    return np.array(values, dtype=str)


def _pandas_value(tag: str, items: list[Any]) -> Any:
    import pandas as pd

    match tag, items:
        case "I", [np.ndarray() as values, [name]]:
            return pd.Index(values, name=name, tupleize_cols=False)
        case "I", [np.ndarray() as values, list(names)]:
            return pd.MultiIndex.from_tuples(values, names=names)
        case "S", [np.ndarray() as values, pd.Index() as index, name]:
            return pd.Series(values, index=index, name=name)
        case "F", [list(columns), pd.Index() as index, pd.Index() as names]:
            _require(all(isinstance(column, np.ndarray) and column.ndim == 1 for column in columns))
            return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis="columns")
    raise Garbled

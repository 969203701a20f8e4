"""Runner to judge: rebuilds plain data from untrusted bytes. Nothing is unpickled or evaluated."""

import math
import re
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, msgpack

from autograder.wire import pandas_values, sparse_arrays, special_arrays, tensors
from autograder.wire.encode import MAX_DEPTH, MAX_INTEGER_BITS, MAX_ITEMS, MAX_PARTS, MAX_RECORD_BYTES, RECORD
from autograder.wire.frames import Garbled
from autograder.wire.lists import Drained, FromDeque
from autograder.wire.loading import Finished, Starting
from autograder.wire.messages import Raised
from autograder.wire.requests import named_tuple_class

_Tags = Annotated[bytes, Meta(max_length=MAX_PARTS)]
_Atoms = Annotated[list[int | float | str | msgpack.Ext | bool | None], Meta(max_length=MAX_ITEMS)]
_unpack = msgpack.Decoder(tuple[_Tags, _Atoms]).decode
_unpack_record = msgpack.Decoder(Starting | Finished | Raised).decode

_DTYPE = re.compile(r"[<>|][biufcMm]\d{1,2}(\[\w{1,8}\])?|\|S[1-9]\d?")
_MOST_COLLISIONS = 1000
_MOST_UNSENT = 20_000_000
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": Counter, "OrderedDict": OrderedDict}
_FACTORIES = {kind.__name__: kind for kind in (int, float, list, set, dict)}
_TIMES: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}

Link = Callable[[Any, Any, bool], Any]  # given a tensor, its original and whether that is a leaf


def decode(payload: bytes, object_of: Callable[[Any], object], link: Link | None = None) -> Any:
    """Raises `Garbled`, and nothing else.

    `object_of` turns a token into what stands for its object. `link` gives what stands for a parameter, or
    for a tensor that requires a gradient.
    """
    try:
        if payload.startswith(RECORD) and len(payload) <= MAX_RECORD_BYTES:
            return _unpack_record(payload[1:]).flat()
        decoder = _Decoder(*_unpack(payload), object_of, link)
        value = decoder.take(0)
        if not decoder.finished():
            raise Garbled
    except Exception as error:
        raise Garbled from error
    return value


class _Decoder:
    def __init__(
        self, tags: bytes, atoms: list[Any], object_of: Callable[[Any], object], link: Link | None
    ) -> None:
        self._link = link
        self._record_kinds: set[tuple[Any, ...]] = set()
        self._tags, self._atoms, self._object_of = tags.decode("ascii"), atoms, object_of
        self._tag = self._atom = 0
        self._unsent = 0  # items that cost the sender next to nothing, such as those of a range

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
        if tag == "n":
            _require(depth <= MAX_DEPTH)
            return self._array(atom, self.take(depth + 1), self.take(depth + 1))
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
            case "d", _:
                return dict(zip(_keys(items[::2]), items[1::2], strict=True))
            case "s", _:
                return set(_keys(items))
            case "f", _:
                return frozenset(_keys(items))
            case "o", [token]:
                return self._object_of(token)
            case "N", [bool(is_text), tuple(shape), list() | bytes() as values]:
                return self._objects(values, is_text).reshape(self._shape(shape))
            case "g", _:
                return Drained(items)
            case "Q", [int() | None as maxlen, list(values)]:
                queue = FromDeque(values)
                queue.maxlen = maxlen
                return queue
            case "M", ["defaultdict", factory, dict(values)]:
                return defaultdict(_FACTORIES[factory] if type(factory) is str else factory, values)
            case "M", [str(kind), None, dict(values)]:
                return _MAPPINGS[kind](values)
            case "R", [str(name), tuple(fields), tuple(values)]:
                return self._record(name, fields, values)
            case "r", [int(start), int(stop), int(step)]:
                self._charge(len(range(start, stop, step)))
                return range(start, stop, step)
            case "c", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "q", [int(numerator), int(denominator)]:
                return Fraction(numerator, denominator)
            case "D", [str(kind), str(text)]:
                return _TIMES[kind].fromisoformat(text)
            case "D", [int(days), int(seconds), int(microseconds)]:
                return timedelta(days, seconds, microseconds)
            case "y", [str(dtype)] if dtype == "|O" or _DTYPE.fullmatch(dtype):
                return np.dtype(dtype)
            case "Y", [str(name)]:
                return tensors.build_dtype(name)
            case "P", _:
                return pandas_values.build(items)
            case "S", _:
                return sparse_arrays.build(items, self._charge)
            case "V", _:
                return special_arrays.build(items, self._charge)
            case "T", [original, bool(is_leaf), values, tuple(shape), *rest]:
                tensor = tensors.build(values, self._shape(shape), *rest)
                is_linked = tensor.requires_grad or tensors.is_parameter(tensor)
                return self._link(tensor, original, is_leaf) if self._link and is_linked else tensor
        raise Garbled

    def _array(self, dtype: str, shape: tuple[Any, ...], data: bytes) -> Any:
        _require(type(shape) is tuple and type(data) is bytes and _DTYPE.fullmatch(dtype) is not None)
        array = np.frombuffer(data, dtype).reshape(self._shape(shape)).copy()
        return array if shape else array[()]

    def _objects(self, values: Any, is_text: bool) -> Any:
        if type(values) is bytes:
            self._charge(values.count(0))
            values = values.decode("utf-8", "surrogatepass").split("\0")
        if not is_text:
            return np.fromiter(values, dtype=object, count=len(values))
        _require(all(type(value) is str for value in values))
        self._charge(len(values) * max(map(len, values), default=0) // 2)  # each is as wide as the widest
        return np.array(values, dtype=str)

    def _record(self, name: str, fields: tuple[Any, ...], values: tuple[Any, ...]) -> Any:
        """A named tuple. Each new class of them takes time to make, so only a few keep their names."""
        self._record_kinds.add((name, fields))
        is_usual = (
            len(self._record_kinds) <= 20 and len(fields) <= 100 and sum(map(len, (name, *fields))) < 5000
        )
        return named_tuple_class(name, fields)(*values) if is_usual else values

    def _shape(self, shape: tuple[Any, ...]) -> tuple[int, ...]:
        _require(len(shape) <= 32 and all(type(size) is int and size >= 0 for size in shape))
        if 0 in shape:
            self._charge(math.prod(size or 1 for size in shape))
        return shape

    def _charge(self, items: int) -> None:
        self._unsent += items
        _require(self._unsent <= _MOST_UNSENT)


def _require(condition: bool) -> None:
    if not condition:
        raise Garbled


def _keys(keys: list[Any]) -> list[Any]:
    """Keys that share one hash would take quadratic time to insert."""
    if len(keys) > _MOST_COLLISIONS:
        _require(max(Counter(map(hash, keys)).values()) <= _MOST_COLLISIONS)
    return keys

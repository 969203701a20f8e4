"""Runner to judge: flattens a value into tags and scalars. `decode` is the other half.

A flat form has no nesting for a parser to trip over, and lets the judge count before it allocates.
"""

import array
import sys
from collections import UserString, deque
from collections.abc import Callable, Collection, Iterator, Mapping, MappingView, Sequence, Set
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from msgspec import msgpack

from autograder.wire.frames import MAX_REPLY_BYTES

MAX_ITEMS = 1_000_000
MAX_DEPTH = 200
MAX_INTEGER_BITS = 100_000

_SCALARS = {int, float, str, bool, type(None)}
_LIBRARIES = sys.stdlib_module_names | {"numpy", "pandas"}
_pack = msgpack.Encoder().encode


class Unsendable(Exception):
    """The message completes the sentence "The result ..."."""


def encode(value: object, token_of: Callable[[Any], object], keep: object = None) -> bytes:
    """`token_of` gives plain data to stand for an object that is not data, and for `keep` even if it is."""
    encoder = _Encoder(token_of, keep)
    encoder.add(value)
    encoder.count(0)
    payload = _pack((encoder.tags, encoder.atoms))
    if len(payload) > MAX_REPLY_BYTES:
        raise Unsendable(f"is larger than {MAX_REPLY_BYTES >> 20} MB")
    return payload


class _Encoder:
    def __init__(self, token_of: Callable[[Any], object], keep: object) -> None:
        self.tags = bytearray()
        self.atoms: list[Any] = []
        self._token_of, self._keep = token_of, keep
        self._open: list[int] = []

    def count(self, more: int) -> None:
        if len(self.atoms) + more > MAX_ITEMS or len(self.tags) > MAX_ITEMS:
            raise Unsendable(f"never ends, or has more than {MAX_ITEMS:,} items")

    def add(self, value: Any) -> None:
        kind = type(value)
        if (
            kind is float
            or kind is bool
            or value is None
            or (kind is int and -(2**63) <= value < 2**63)
            or (kind is str and value.isascii())
        ):
            self._atom(b"a", value)
        elif kind is list or kind is tuple:
            self._group(b"l" if kind is list else b"t", value, value)
        elif value is self._keep and kind.__module__.partition(".")[0] not in _LIBRARIES:
            self._group(b"o", value, [self._token_of(value)])
        elif kind is dict:
            self._group(b"d", value, [part for pair in value.items() for part in pair])
        elif kind is bytes:
            self._bytes(b"b", value)
        elif isinstance(value, np.ndarray | np.generic):
            self._numpy(np.asarray(value))
        elif not (self._scalar(value) or self._pandas(value) or self._collection(value)):
            self._group(b"o", value, [self._token_of(value)])

    def _atom(self, tag: bytes, atom: object) -> None:
        self.tags += tag
        self.atoms.append(atom)

    def _bytes(self, tag: bytes, data: bytes) -> None:
        self._atom(tag, msgpack.Ext(0, data))  # msgspec cannot take both str and bytes in one place

    def _group(self, tag: bytes, owner: object, items: Collection[Any]) -> None:
        self.count(len(items))
        if _SCALARS.issuperset(map(type, items)) and _packs(items):
            self._atom(tag + b"*", len(items))
            self.atoms += items
            return
        if id(owner) in self._open:
            raise Unsendable("contains itself")
        if len(self._open) >= MAX_DEPTH:
            raise Unsendable(f"is nested more than {MAX_DEPTH} deep")
        self._open.append(id(owner))
        self._atom(tag, len(items))
        for item in items:
            self.add(item)
        self._open.pop()

    def _numpy(self, value: Any) -> None:
        """A scalar, or an array of no dimensions, crosses as the Python number or string of that value."""
        if value.ndim or value.dtype.kind in "Mm":
            self._array(value)
        elif value.dtype.char == "g" and np.isfinite(value):  # a long double may not fit a float
            self.add(Fraction(*value[()].as_integer_ratio()))
        else:
            kind = value.dtype.kind
            self.add(float(value) if kind == "f" else complex(value) if kind == "c" else value.item())

    def _scalar(self, value: Any) -> bool:
        """A subclass gives up its plain value, and with it any claim to equal everything."""
        if isinstance(value, int):
            bits = int.bit_length(value)
            if bits > MAX_INTEGER_BITS:
                raise Unsendable(f"is an integer of more than {MAX_INTEGER_BITS:,} bits")
            self._bytes(b"i", int.to_bytes(value, bits // 8 + 1, "little", signed=True))
        elif isinstance(value, float):
            self._atom(b"a", float.__float__(value))
        elif isinstance(value, str | UserString):
            text = value.data if isinstance(value, UserString) else value
            self._bytes(b"u", str.encode(text, "utf-8", "surrogatepass"))
        elif isinstance(value, bytes | bytearray):
            self._bytes(b"b", bytes(value))
        elif isinstance(value, complex):
            self._group(b"c", value, [value.real, value.imag])
        elif isinstance(value, Decimal):
            self.add(Fraction(value) if value.is_finite() else float(value))
        elif isinstance(value, Fraction):
            self._group(b"q", value, [value.numerator, value.denominator])
        elif isinstance(value, date) and value == value:  # pandas's NaT is a date, and unequal to itself
            self._group(b"D", value, [isinstance(value, datetime), value.isoformat()])
        else:
            return False
        return True

    def _array(self, value: Any) -> None:
        if value.dtype.kind in "biufcMm":
            self._group(b"n", value, [value.dtype.str, value.shape, value.tobytes()])
        else:
            self.count(value.size)
            self._group(b"N", value, [value.dtype.kind in "UT", value.shape, value.ravel().tolist()])

    def _pandas(self, value: Any) -> bool:
        pandas = sys.modules.get("pandas")
        if pandas is None or not hasattr(pandas, "DataFrame"):
            return False
        if isinstance(value, pandas.Series):
            self._group(b"S", value, [value.to_numpy(), value.index, value.name])
        elif isinstance(value, pandas.DataFrame):
            columns = [column.to_numpy() for _, column in value.items()]
            self._group(b"F", value, [columns, value.index, value.columns])
        elif isinstance(value, pandas.Index):
            self._group(b"I", value, [value.to_numpy(), list(value.names)])
        elif isinstance(value, pandas.api.extensions.ExtensionArray):
            self._array(np.asarray(value))
        elif value is pandas.NA or value is pandas.NaT:
            self.add(None)
        else:
            return False
        return True

    def _collection(self, value: Any) -> bool:
        if isinstance(value, Mapping):
            self._group(b"d", value, [part for pair in islice(value.items(), MAX_ITEMS) for part in pair])
        elif isinstance(value, range):
            self.count(len(value[: MAX_ITEMS + 1]))
            self._group(b"r", value, [value.start, value.stop, value.step])
        elif isinstance(value, tuple):
            self._group(b"t", value, list(value))
        elif isinstance(value, Iterator | MappingView | Sequence | deque | array.array):
            self._group(b"l", value, list(islice(value, MAX_ITEMS + 1)))  # type: ignore[arg-type]
        elif isinstance(value, Set):
            self._group(b"f" if isinstance(value, frozenset) else b"s", value, list(value))
        else:
            return False
        return True


def _packs(items: Collection[Any]) -> bool:
    try:
        _pack(items)
    except (OverflowError, UnicodeEncodeError):
        return False
    return True

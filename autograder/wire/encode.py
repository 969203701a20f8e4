"""Runner to judge: flattens a value into tags and scalars. `decode` is the other half.

A flat form has no nesting for a parser to trip over, and lets the judge count before it allocates.
"""

import array
import sys
from collections import Counter, OrderedDict, UserString, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping, MappingView, Sequence, Set
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from types import FunctionType
from typing import Any

import numpy as np
from msgspec import msgpack

from autograder.wire import pandas_values, sparse_arrays, special_arrays, tensors
from autograder.wire.classes import Kept
from autograder.wire.frames import MAX_REPLY_BYTES

MAX_ITEMS = 5_000_000  # numbers and strings; an array of numbers is one item
MAX_PARTS = 1_000_000  # collections, and the items of those that hold more than numbers and strings
MAX_RECORD_BYTES = 2**18
RECORD = b"\xc1"  # with which no MessagePack begins
MAX_DEPTH = 200
MAX_INTEGER_BITS = 100_000

_SCALARS = {int, float, str, bool, type(None)}
_NUMPY_SCALARS = {np.float64, np.float32, np.int64, np.int32, np.uint8, np.bool_, np.str_}
_FLOATS = {float, np.float64}
_LIBRARIES = sys.stdlib_module_names | {"numpy", "pandas"}
_TOO_LARGE = f"is larger than {MAX_REPLY_BYTES >> 20} MB"
_pack = msgpack.Encoder().encode


class Unsendable(Exception):
    """The message completes the sentence "The result ..."."""


def encode(value: object, token_of: Callable[[Any], object], keep: object = None) -> bytes:
    """`token_of` gives plain data to stand for an object that is not data, and for `keep` even if it is."""
    if type(value) is tuple and len(value) == 2 and type(value[0]) is str and type(value[1]) in _FLOATS:
        return _pack((b"t*", (2, value[0], float(value[1]))))  # the commonest reply
    encoder = _Encoder(token_of, keep)
    encoder.add(value)
    encoder.count(0)
    payload = _pack((encoder.tags, encoder.atoms))
    if len(payload) > MAX_REPLY_BYTES:
        raise Unsendable(_TOO_LARGE)
    return payload


def encode_record(record: tuple[Any, ...]) -> bytes:
    """Faster, for a flat `Starting`, `Finished` or `Raised`, whose fields all have types."""
    with suppress(UnicodeEncodeError, OverflowError, TypeError):
        if len(payload := RECORD + _pack(record)) <= MAX_RECORD_BYTES:
            return payload
    return encode(record, repr)


class _Encoder:
    def __init__(self, token_of: Callable[[Any], object], keep: object) -> None:
        self.tags = bytearray()
        self.atoms: list[Any] = []
        self._token_of, self._keep = token_of, keep
        self._open: list[int] = []
        self._array_bytes = 0

    def count(self, more: int) -> None:
        if len(self.atoms) + more > MAX_ITEMS:
            raise Unsendable(f"has more than {MAX_ITEMS:,} items")
        if len(self.tags) > MAX_PARTS:
            raise Unsendable(f"has more than {MAX_PARTS:,} parts")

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
        elif kind is Kept:
            self._group(b"o", value, [self._token_of(value.value)])
        elif value is self._keep and not _is_librarys(kind) and not tensors.is_tensor(value):
            self._group(b"o", value, [self._token_of(value)])
        elif kind is dict:
            self._group(b"d", value, [part for pair in value.items() for part in pair])
        elif kind is set:
            self._group(b"s", value, list(value))
        elif kind is bytes:
            self._bytes(b"b", value)
        elif isinstance(value, np.ndarray | np.generic):
            self._numpy(value if kind is np.ndarray else special_arrays.without_mask(value), kind)
        elif not (self._library(value) or self._scalar(value) or self._collection(value)):
            self._group(b"o", value, [self._token_of(value)])

    def _atom(self, tag: bytes, atom: object) -> None:
        self.tags += tag
        self.atoms.append(atom)

    def _bytes(self, tag: bytes, data: bytes | memoryview) -> None:
        self._atom(tag, msgpack.Ext(0, data))  # msgspec cannot take both str and bytes in one place

    def _group(self, tag: bytes, owner: object, items: Collection[Any]) -> None:
        self.count(len(items))
        is_flat = _SCALARS.issuperset(map(type, items))
        if not is_flat and len(items) > 20 and (_SCALARS | _NUMPY_SCALARS).issuperset(map(type, items)):
            is_flat, items = True, [item.item() if type(item) in _NUMPY_SCALARS else item for item in items]
        if is_flat and _packs(items):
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

    def _numpy(self, value: Any, given: type) -> None:
        """A scalar, or an array of no dimensions, crosses as the Python number or string of that value."""
        if value.ndim and value.dtype.names:
            if value.nbytes > MAX_REPLY_BYTES:
                raise Unsendable(_TOO_LARGE)
            self._group(b"V", value, special_arrays.take_apart(value, given is np.recarray))
        elif value.ndim or value.dtype.kind in "Mm":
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
        elif isinstance(value, date | time):
            kind = (
                "time" if isinstance(value, time) else "datetime" if isinstance(value, datetime) else "date"
            )
            self._group(b"D", value, [kind, value.isoformat()])
        elif isinstance(value, timedelta):
            self._group(b"D", value, [value.days, value.seconds, value.microseconds])
        elif isinstance(value, np.dtype) and value.kind in "biufcMmO":
            self._group(b"y", value, [value.str])
        else:
            return False
        return True

    def _array(self, value: Any) -> None:
        if value.dtype.kind in "biufcMm" or (value.dtype.kind == "S" and 0 < value.itemsize < 100):
            self._array_bytes += value.nbytes
            if self._array_bytes > MAX_REPLY_BYTES:
                raise Unsendable(_TOO_LARGE)
            is_large = value.nbytes > 2**16  # and so worth sending without a copy
            self._atom(b"n", value.dtype.str)
            self._atom(b"t*", value.ndim)
            self.atoms += value.shape
            self._bytes(b"b", value.ravel().view(np.uint8).data if is_large else value.tobytes())
            return
        self.count(value.size)
        items = value.ravel().tolist()
        self._group(b"N", value, [value.dtype.kind in "UT", value.shape, _joined(items)])

    def _library(self, value: Any) -> bool:
        if tensors.is_tensor(value):
            original = Kept(value) if value.requires_grad or tensors.is_parameter(value) else None
            self._group(b"T", value, [original, value.is_leaf, *tensors.take_apart(value)])
        elif type(value).__module__ == "torch" and type(value).__name__ in ("dtype", "Size"):
            is_size = isinstance(value, tuple)
            self._group(
                b"t" if is_size else b"Y", value, value if is_size else [str(value).partition(".")[2]]
            )
        elif sparse_arrays.is_sparse(value):
            self._group(b"S", value, sparse_arrays.take_apart(value))
        elif hasattr(sys.modules.get("pandas"), "DataFrame") and (parts := pandas_values.take_apart(value)):
            self._group(b"P", value, parts)
        else:
            return False
        return True

    def _collection(self, value: Any) -> bool:
        kind: type = type(value)
        if _has_own_methods(kind, isinstance(value, Iterator)):
            return False
        if isinstance(value, Mapping):
            self._group(b"M", value, [*_mapping_kind(value), dict(_drained(iter(value.items())))])
        elif isinstance(value, range):
            self.count(len(value[: MAX_ITEMS + 1]))
            self._group(b"r", value, [value.start, value.stop, value.step])
        elif isinstance(value, tuple) and hasattr(value, "_fields"):
            self._group(b"R", value, [type(value).__name__, tuple(value._fields), tuple(value)])
        elif isinstance(value, tuple):
            self._group(b"t", value, list(value))
        elif isinstance(value, deque):
            self._group(b"Q", value, [value.maxlen, list(value)])
        elif isinstance(value, Iterator):
            self._group(b"g", value, _drained(value))
        elif isinstance(value, MappingView | Sequence | array.array):
            self._group(b"l", value, list(islice(value, MAX_ITEMS + 1)))  # type: ignore[arg-type]
        elif isinstance(value, Set):
            self._group(b"f" if isinstance(value, frozenset) else b"s", value, list(value))
        else:
            return False
        return True


def _is_librarys(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in _LIBRARIES


@lru_cache(maxsize=512)
def _has_own_methods(kind: type, only_public: bool) -> bool:
    """Such a collection is more than its items, and so stays behind."""
    own = [vars(one) for one in kind.__mro__ if not _is_librarys(one)]
    return any(
        isinstance(member, FunctionType | property | classmethod | staticmethod)
        and not (name.startswith("_") and (only_public or "_fields" in members))
        for members in own
        for name, member in members.items()
    )


def _mapping_kind(value: Any) -> tuple[str, Any]:
    if isinstance(value, defaultdict):
        factory = value.default_factory
        return "defaultdict", factory.__name__ if factory in (int, float, list, set, dict) else factory
    return next((kind.__name__ for kind in (Counter, OrderedDict) if isinstance(value, kind)), "dict"), None


def _drained(iterator: Iterator[Any]) -> list[Any]:
    items = list(islice(iterator, MAX_PARTS + 1))
    if len(items) > MAX_PARTS:
        raise Unsendable(f"never ends, or has more than {MAX_PARTS:,} items")
    return items


def _joined(items: list[Any]) -> bytes | list[Any]:
    """Many strings cross much faster as one, in UTF-8."""
    try:
        text = "\0".join(items)
    except TypeError:
        return items
    is_safe = len(items) > 20 and text.count("\0") == len(items) - 1
    return text.encode("utf-8", "surrogatepass") if is_safe else items


def _packs(items: Collection[Any]) -> bool:
    try:
        _pack(items)
    except (OverflowError, UnicodeEncodeError):
        return False
    return True

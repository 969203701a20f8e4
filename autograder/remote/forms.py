"""Sorts a result by whether it says something different of different rows."""

import csv
import io
import re
import zlib
from collections.abc import Iterable
from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np

from autograder.remote.proxies import Handle
from autograder.wire.tensors import is_tensor, to_array

SCALARS = {int, float, bool, str}

_MANY = 10
_ID = re.compile(r"(?i:(?:\w*_)?id|index)|\w*[a-z]I[dD]")


class Rows(IntEnum):
    NONE = auto()  # a single number or label
    SAME = auto()
    DIFFER = auto()
    OTHER = auto()  # too few to tell, or not rows at all


class Form(NamedTuple):
    rows: Rows  # apart from their ids
    ids: int | None = None  # a checksum of the column of ids, if there is one


SINGLE, SAME, DIFFERENT, OTHER = map(Form, Rows)


def form_of(value: Any) -> Form:
    if isinstance(value, Handle):
        return OTHER
    columns = _columns(value)
    name = next((name for name in columns if type(name) is str and _ID.fullmatch(name)), None)
    if name is None or len(columns) < 2 or _rows(ids := columns[name]) is not Rows.DIFFER:
        return Form(_rows(value))
    others = {_rows(column) for other, column in columns.items() if other != name}
    checksum = zlib.crc32(ascii(np.asarray(ids, dtype=object).tolist()).encode())
    if Rows.DIFFER in others:
        return Form(Rows.DIFFER, checksum)
    return Form(Rows.SAME, checksum) if others == {Rows.SAME} else OTHER


def _columns(value: Any) -> Any:
    """Of a frame, a dict or a CSV file, by name."""
    if type(value) is dict:
        return value
    if hasattr(type(value), "columns"):
        return dict(value.items()) if _has_id(value.columns) else {}
    if type(value) is not bytes or not _has_id(re.findall(r"\w+", value[:200].decode("latin-1"))):
        return {}
    try:
        rows = filter(None, csv.reader(io.StringIO(value.decode("latin-1"), newline="")))
        return {name: cells for name, *cells in zip(*rows, strict=True) if name}  # pandas' index has no name
    except (csv.Error, ValueError):
        return {}


def _has_id(names: Iterable[Any]) -> bool:
    return any(type(name) is str and _ID.fullmatch(name) for name in names)


def _rows(value: Any) -> Rows:
    if type(value) is list or type(value) is tuple:
        if len(value) < _MANY or not SCALARS.issuperset(map(type, value)):
            return Rows.OTHER
        return Rows.SAME if len(set(value)) == 1 else Rows.DIFFER
    if isinstance(value, Handle) or not getattr(type(value), "__array__", None):
        return Rows.OTHER
    if (
        hasattr(type(value), "iloc")
        and len(value) > _MANY
        and (first := _rows(value.iloc[:_MANY])) != Rows.SAME
    ):
        return first  # which spares making an object of each cell of a large frame
    rows = to_array(value) if is_tensor(value) else np.asarray(value)
    if not rows.ndim:
        return Rows.NONE
    if len(rows) < _MANY or not rows.size:
        return Rows.OTHER
    if rows.dtype.hasobject:
        return _rows(rows.ravel().tolist())
    return Rows.SAME if (rows == rows[0]).all() else Rows.DIFFER

"""Writes values as Python that can be pasted: every digit, and no addresses."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.remote.proxies import Handle
from autograder.testing.tables import has_labels, pandas_kind
from autograder.testing.values import AnyOrder, InOrder
from autograder.wire.sparse_arrays import is_sparse
from autograder.wire.tensors import is_tensor, to_array

_PLAIN = (str, bytes, bool, type(None), complex, range, Fraction)
_MOST_ROWS = 7000  # more than any text has room for


def show(value: object, most: int = 2000, *, rough: bool = False) -> str:
    """With `rough`, values that are the same but for type or rounding come out alike."""
    text, size = [], 0
    for part in _parts(value, rough, 0):
        text.append(part)
        size += len(part)
        if size > most:
            return "".join(text)[:most] + " ..."
    return "".join(text)


def show_call(name: str, args: Iterable[Any], kwargs: Mapping[str, Any]) -> str:
    most = 20_000
    texts = [show(arg, most) for arg in args] + [f"{key}={show(arg, most)}" for key, arg in kwargs.items()]
    return f"{name}({', '.join(texts)})"


def _parts(value: Any, rough: bool, depth: int) -> Iterator[str]:
    kind = type(value)
    if kind is float or kind is int:
        yield _number(value, rough)
    elif kind in _PLAIN:
        yield repr(value)
    elif depth > 50:
        yield "..."
    elif isinstance(value, Handle):  # before all else, since a handle passes for its object's class
        yield f"<{value._description}>" if rough else value._name()
    elif is_tensor(value):
        yield from _tensor(value, rough, depth)
    elif is_sparse(value):
        yield from _sparse(value, rough, depth)
    elif isinstance(value, np.datetime64 | np.timedelta64):
        yield repr(value)
    elif isinstance(value, np.generic):
        yield from _parts(float(value) if value.dtype.kind == "f" else value.item(), rough, depth + 1)
    elif isinstance(value, np.ndarray):
        yield from _array(value, rough, depth)
    elif isinstance(value, dict):
        yield "{"
        pairs = sorted(value.items(), key=lambda pair: show(pair[0])) if rough else value.items()
        for index, (key, item) in enumerate(pairs):
            yield ", " if index else ""
            yield from _parts(key, rough, depth + 1)
            yield ": "
            yield from _parts(item, rough, depth + 1)
        yield "}"
    elif isinstance(value, list | tuple | set | frozenset):
        yield from _collection(value, rough, depth)
    elif isinstance(value, AnyOrder | InOrder):
        yield from _parts(value.items if isinstance(value, AnyOrder) else value.value, rough, depth + 1)
    elif dataclasses.is_dataclass(kind):
        yield from _parts(
            {f.name: getattr(value, f.name) for f in dataclasses.fields(kind)}, rough, depth + 1
        )
    elif pandas_kind(value):
        yield from _pandas(value, rough, depth)
    elif kind.__module__.startswith("pandas"):
        yield "pd.NA" if kind.__name__ == "NAType" else f"pd.{value!r}"
    else:
        yield _other(value)


def _number(value: float, rough: bool) -> str:
    if isinstance(value, int):
        if value.bit_length() > 10_000:
            return f"<an integer of {value.bit_length():,} bits>"
        return f"{value:.6g}" if rough and abs(value) < 10**6 else repr(value)
    if not math.isfinite(value):
        return f"float('{value}')"
    return f"{round(value, 8) + 0.0:.6g}" if rough else repr(value)


def _array(value: Any, rough: bool, depth: int) -> Iterator[str]:
    if value.ndim > 1 and value.size > _MOST_ROWS:  # so that only the rows that are shown are converted
        yield "[" if rough else "np.array(["
        for index, row in enumerate(value):
            yield ", " if index else ""
            yield from _parts(row.tolist(), rough, depth + 1)
        yield "]" if rough else "])"
    elif rough:
        yield from _parts((value[:_MOST_ROWS] if value.ndim else value).tolist(), rough, depth + 1)
    elif value.size == 0 and value.ndim > 1:
        yield f"np.zeros({value.shape}, dtype={str(value.dtype)!r})"
    else:
        yield "np.array("
        yield from _parts(value[:_MOST_ROWS].tolist() if value.ndim else value.item(), rough, depth + 1)
        usual = value.dtype == np.float64 or (
            value.size and (value.dtype == np.int64 or value.dtype.kind in "bU")
        )
        yield ")" if usual else f", dtype={str(value.dtype)!r})"


def _tensor(value: Any, rough: bool, depth: int) -> Iterator[str]:
    values = to_array(value)
    rows = max(1, _MOST_ROWS * len(values) // max(values.size, 1)) if values.ndim else 0
    yield "" if rough else "torch.tensor("
    yield from _parts((values[:rows] if values.ndim else values).tolist(), rough, depth + 1)
    if not rough:
        yield (
            ""
            if str(value.dtype) in ("torch.float32", "torch.int64", "torch.bool")
            else f", dtype={value.dtype}"
        )
        yield ", requires_grad=True)" if value.requires_grad else ")"


def _sparse(value: Any, rough: bool, depth: int) -> Iterator[str]:
    entries = value.tocoo()
    places = getattr(entries, "coords", None) or (entries.row, entries.col)
    yield "" if rough else f"sparse.{type(value).__name__}("
    parts = entries.data[:_MOST_ROWS].tolist(), tuple(one[:_MOST_ROWS].tolist() for one in places)
    yield from _parts(parts, rough, depth + 1)
    yield f", shape={value.shape})"


def _pandas(value: Any, rough: bool, depth: int) -> Iterator[str]:
    kind, value = pandas_kind(value), getattr(value, "iloc", value)[:_MOST_ROWS]
    yield f"pd.{'array' if kind == 'ExtensionArray' else kind}("
    if kind == "DataFrame":
        yield "{"
        for index, (name, column) in enumerate(value.items()):
            yield f"{', ' if index else ''}{show(name)}: "
            is_usual = rough or _has_usual_dtype(column)
            yield from _parts(column.tolist() if is_usual else column.array, rough, depth + 1)
        yield "}"
    else:
        yield from _parts(value.tolist(), rough, depth + 1)
    if kind in ("DataFrame", "Series") and has_labels(value.index):
        yield ", index="
        yield from _parts(value.index if value.index.nlevels > 1 else value.index.tolist(), rough, depth + 1)
    if kind != "DataFrame" and not rough:
        yield "" if _has_usual_dtype(value) else f", dtype={str(value.dtype)!r}"
        yield "" if getattr(value, "name", None) is None else f", name={show(value.name)}"
    yield ")"


def _has_usual_dtype(column: Any) -> bool:
    """Whether pandas would give it that dtype unasked."""
    return str(column.dtype).startswith(("float64", "int64", "object", "datetime64")) or str(
        column.dtype
    ) in ("bool", "str")


def _collection(value: Any, rough: bool, depth: int) -> Iterator[str]:
    opening, closing = (
        ("[", "]")
        if rough or isinstance(value, list)
        else ("(", ")")
        if isinstance(value, tuple)
        else ("{", "}")
    )
    if opening == "{" and not value:
        yield "set()"
        return
    yield opening
    for index, item in enumerate(value):
        yield ", " if index else ""
        yield from _parts(item, rough, depth + 1)
    yield ",)" if closing == ")" and len(value) == 1 else closing


def _other(value: Any) -> str:
    if isinstance(name := getattr(value, "__name__", None), str):
        return name if name.isidentifier() else "function"
    text = repr(value)
    return f"<{type(value).__name__}>" if " at 0x" in text else text

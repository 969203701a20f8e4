"""Writes values as Python that can be pasted: every digit, and no addresses."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.testing.values import AnyOrder

_PLAIN = (str, bytes, bool, type(None), complex, range, Fraction)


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
    elif isinstance(value, AnyOrder):
        yield from _parts(value.items, rough, depth + 1)
    elif dataclasses.is_dataclass(kind):
        yield from _parts(
            {f.name: getattr(value, f.name) for f in dataclasses.fields(kind)}, rough, depth + 1
        )
    elif kind.__module__.startswith("pandas") and hasattr(value, "to_dict"):
        yield f"pd.{kind.__name__}("
        yield from _parts(value.to_dict(), rough, depth + 1)
        yield ")"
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
    if rough:
        yield from _parts(value.tolist(), rough, depth + 1)
    elif value.size == 0 and value.ndim > 1:
        yield f"np.zeros({value.shape}, dtype={str(value.dtype)!r})"
    else:
        yield "np.array("
        yield from _parts(value[:20_000].tolist() if value.ndim else value.item(), rough, depth + 1)
        usual = value.dtype == np.float64 or (
            value.size and (value.dtype == np.int64 or value.dtype.kind in "bU")
        )
        yield ")" if usual else f", dtype={str(value.dtype)!r})"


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

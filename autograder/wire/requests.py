"""Judge to runner: data goes by copy, and whatever the tests themselves define stays behind as a token."""

import dataclasses
import io
import pickle
import sys
from collections import namedtuple
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np

_BY_COPY = sys.stdlib_module_names | {"numpy", "pandas", "scipy", "sklearn"}
_OURS = {"autograder.wire.requests", "autograder.wire.loading"}


def dumps(message: object, token_of: Callable[[Any], object]) -> bytes:
    buffer = io.BytesIO()
    # Protocol 5 would keep an array read-only, and not let it own its data.
    pickler = _Pickler(buffer, protocol=4)
    pickler.token_of = token_of
    pickler.dump(message)
    return buffer.getvalue()


def loads(data: bytes, object_of: Callable[[Any], object]) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.object_of = object_of
    return unpickler.load()


class _Token:
    """Stands in a pickle for the reader's `object_of`."""


def _named_tuple(name: str, fields: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return namedtuple(name, fields, rename=True)(*values)


def _record(fields: dict[str, Any]) -> SimpleNamespace:
    return SimpleNamespace(**fields)


def _array(dtype: str, shape: tuple[int, ...], data: bytes) -> Any:
    return np.ndarray(shape, dtype, data).copy()


class _Pickler(pickle.Pickler):
    token_of: Callable[[Any], object]

    def reducer_override(self, value: Any) -> Any:
        if value is _Token or value is _array:
            return NotImplemented
        if type(value) is np.ndarray and value.dtype.kind in "biuf" and value.flags.c_contiguous:
            return _array, (value.dtype.str, value.shape, value.tobytes())  # twice as fast as NumPy's own way
        named = isinstance(value, type | FunctionType | BuiltinFunctionType)
        module = (value if named else type(value)).__module__ or ""
        package = module.partition(".")[0]
        if module in _OURS or (package in _BY_COPY and _copies_well(value, named, package)):
            return NotImplemented
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return _named_tuple, (type(value).__name__, value._fields, tuple(value))
        if dataclasses.is_dataclass(type(value)) and not callable(value):
            return _record, (_public_members(value),)
        return _Token, (self.token_of(value),)


def _copies_well(value: Any, named: bool, package: str) -> bool:
    if named:
        return "<" not in value.__qualname__  # lambdas and local functions cannot be found by name
    return package == "numpy" or not callable(
        value
    )  # a partial or a bound method holds the tests' own things


def _public_members(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}


class _Unpickler(pickle.Unpickler):
    object_of: Callable[[Any], object]

    def find_class(self, module: str, name: str) -> Any:
        if module != __name__:
            return super().find_class(module, name)
        return self.object_of if name == "_Token" else globals()[name]

"""Judge to runner: data goes by copy, and whatever the tests themselves define stays behind as a token."""

import dataclasses
import io
import keyword
import pickle
import sys
from collections import namedtuple
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice
from types import BuiltinMethodType, GeneratorType, MappingProxyType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from autograder.wire import tensors
from autograder.wire.classes import Remote

_LIBRARIES = {"numpy", "pandas", "scipy", "sklearn", "torch", "matplotlib", "pyarrow", "pytz", "dateutil"}
_BY_COPY = sys.stdlib_module_names | _LIBRARIES | {"cycler"}
_OURS = {f"autograder.wire.{name}" for name in ("requests", "loading", "lists", "tensors")}
_MOST_GENERATED = 1_000_000
_VIEWS = {type({}.keys()), type({}.values()), type({}.items())}


def dumps(
    message: object, token_of: Callable[[Any], object], originals: dict[int, Any] | None = None
) -> bytes:
    """`originals` has handles to send in place of the values that have these ids."""
    buffer = io.BytesIO()
    pickler = _Pickler(buffer, protocol=5)
    pickler.token_of, pickler.originals = token_of, originals
    pickler.dump(message)
    return buffer.getvalue()


def loads(data: bytes, object_of: Callable[[Any], object]) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.object_of = object_of
    return unpickler.load()


class _Token:
    """Stands in a pickle for the reader's `object_of`."""


@lru_cache(maxsize=256)
def named_tuple_class(name: str, fields: tuple[str, ...]) -> Any:
    is_usable = name.isidentifier() and not keyword.iskeyword(name)
    return namedtuple(name if is_usable else "Record", fields, rename=True)


def _named_tuple(name: str, fields: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return named_tuple_class(name, fields)(*values)


def _record(fields: dict[str, Any]) -> SimpleNamespace:
    return SimpleNamespace(**fields)


def _array(dtype: str, shape: tuple[int, ...], data: bytes, order: Any) -> Any:
    return np.ndarray(shape, dtype, data, order=order).copy(order)


def _reduce_array(array: Any) -> Any:
    """NumPy's own way for protocol 5 would keep an array read-only, and not let it own its data."""
    flags = array.flags
    if array.dtype.kind in "biuf" and flags.forc:
        order, rows = ("C", array) if flags.c_contiguous else ("F", array.T)
        data = pickle.PickleBuffer(rows) if array.size > 4096 else rows.tobytes()
        return _array, (array.dtype.str, array.shape, data, order)
    return array.__reduce__()


class _Pickler(pickle.Pickler):
    token_of: Callable[[Any], object]
    originals: dict[int, Any] | None

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if value is _Token or value is _array:
            return NotImplemented
        if kind is np.ndarray:
            return _reduce_array(value)
        if issubclass(kind, Remote):
            return _Token, (self.token_of(value),)
        if tensors.is_tensor(value):
            if self.originals and id(value) in self.originals:
                return _Token, (self.token_of(self.originals[id(value)]),)
            return tensors.build, tuple(tensors.take_apart(value))
        if kind is GeneratorType:
            return iter, (_generated(value),)
        if kind in _VIEWS or kind is MappingProxyType:
            return (list, (list(value),)) if kind in _VIEWS else (dict, (dict(value),))
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return _named_tuple, (kind.__name__, value._fields, tuple(value))
        if _goes_by_copy(value):
            return NotImplemented
        if dataclasses.is_dataclass(kind) and not callable(value):
            return _record, (_public_members(value),)
        return _Token, (self.token_of(value),)


def _generated(generator: Any) -> list[Any]:
    items = list(islice(generator, _MOST_GENERATED + 1))
    if len(items) > _MOST_GENERATED:
        raise pickle.PicklingError(f"a generator is sent as its items, and this has over {_MOST_GENERATED:,}")
    return items


def _goes_by_copy(value: Any) -> bool:
    if isinstance(value, partial | MethodType):
        # These hold the tests' own things, unless a library made them as part of a frame or a figure.
        inner = value.func if isinstance(value, partial) else value.__func__
        module = _module(inner)
        return module.startswith(("pandas.core.internals", "matplotlib.")) and _goes_by_copy(inner)
    if isinstance(value, BuiltinMethodType) and isinstance(value.__self__, type):
        return _goes_by_copy(value.__self__)  # a class method, such as the one that rebuilds a time zone
    is_named = callable(value) and isinstance(getattr(value, "__qualname__", None), str)
    module = _module(value if is_named and hasattr(value, "__module__") else type(value))
    package = module.partition(".")[0]
    if module in _OURS or package not in _BY_COPY:
        return module in _OURS
    if is_named:
        return "<" not in value.__qualname__  # lambdas and local functions cannot be found by name
    return package in _LIBRARIES or not callable(value)


def _module(value: Any) -> str:
    return getattr(value, "__module__", None) or ""


def _public_members(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}


class _Unpickler(pickle.Unpickler):
    object_of: Callable[[Any], object]

    def find_class(self, module: str, name: str) -> Any:
        if module != __name__:
            return super().find_class(module, name)
        return self.object_of if name == "_Token" else globals()[name]

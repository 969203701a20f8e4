"""Takes pandas values apart into arrays and plain data, and builds them again from untrusted parts."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta, timezone
from importlib import import_module
from typing import Any

import numpy as np

from autograder.wire.frames import Garbled

_ZONE = re.compile(r"(?!dateutil)[A-Za-z][\w+-]{0,30}(/[\w+-]{1,30}){0,2}")
_FREQUENCY = re.compile(r"-?\d{0,9}[A-Za-z]{1,6}(-\w{1,6})?")
_ARROW_TYPE = re.compile(
    r"bool|u?int\d+|float|double|(large_)?string|date32\[day]|(timestamp|duration)\[\w+]"
)
_CELLS = {str, float, type(None)}


@dataclass
class _Coded:
    codes: Any
    distinct: Any


def take_apart(value: Any) -> list[Any] | None:
    """A name for the kind of value, and its parts. None if it is not one of pandas's."""
    pd = sys.modules["pandas"]
    if isinstance(value, _Coded):
        return ["coded", value.codes, value.distinct]
    if isinstance(value, pd.Series):
        return ["Series", _values(value), value.index, value.name]
    if isinstance(value, pd.DataFrame):
        dtypes = set(value.dtypes)
        if len(dtypes) == 1 and isinstance(dtype := dtypes.pop(), np.dtype) and dtype.kind in "biufc":
            return ["DataFrame", value.to_numpy().T, value.index, value.columns]
        return ["DataFrame", [_values(column) for _, column in value.items()], value.index, value.columns]
    if isinstance(value, pd.RangeIndex):
        return ["RangeIndex", range(value.start, value.stop, value.step), value.name]
    if isinstance(value, pd.MultiIndex):
        return ["MultiIndex", list(value.levels), list(value.codes), list(value.names)]
    if isinstance(value, pd.Index):
        is_regular = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex)
        return ["Index", _values(value), value.name, value.freqstr if is_regular else None]
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _array_parts(value, pd)
    if isinstance(value, pd.api.extensions.ExtensionDtype):
        return ["dtype", pd.array([], dtype=value)]
    return _scalar_parts(value, pd)


def _values(holder: Any) -> Any:
    return _compact(np.asarray(holder.array)) if isinstance(holder.dtype, np.dtype) else holder.array


def _compact(values: Any) -> Any:
    """A long column of few distinct strings goes as codes, which is several times faster."""
    if values.dtype != object or len(values) < 1000 or len(set(map(id, values[:1000]))) > 300:
        return values
    codes, addresses = sys.modules["pandas"].factorize(np.frombuffer(values.tobytes(), np.intp))
    places = np.empty(len(addresses), np.intp)
    places[codes] = np.arange(len(codes))
    distinct = values[places]
    return _Coded(codes.astype(np.int32), distinct) if _CELLS.issuperset(map(type, distinct)) else values


def _array_parts(array: Any, pd: Any) -> list[Any]:
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return ["Categorical", array.codes, array.categories, bool(array.ordered)]
    if isinstance(dtype, pd.StringDtype):
        has_na = dtype.na_value is pd.NA
        return [
            "strings",
            _compact(array.to_numpy(object, na_value=None) if has_na else np.asarray(array)),
            has_na,
        ]
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        return ["nullable", array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna()]
    if isinstance(dtype, pd.DatetimeTZDtype):
        return ["zoned", array.tz_convert(None).to_numpy(), _zone_name(dtype.tz)]
    if isinstance(dtype, pd.PeriodDtype):
        return ["periods", array.astype("int64"), array.freqstr]
    if isinstance(dtype, pd.IntervalDtype):
        return ["intervals", array.left, array.right, array.closed]
    if isinstance(dtype, pd.SparseDtype):
        return ["sparse", array.to_dense(), dtype.fill_value]
    if isinstance(dtype, pd.ArrowDtype):
        return _arrow_parts(array)
    return ["array", array.to_numpy()]


def _arrow_parts(array: Any) -> list[Any]:
    name, plain = str(array.dtype.pyarrow_dtype), array.dtype.numpy_dtype
    if not _ARROW_TYPE.fullmatch(name):
        return ["array", array.to_numpy(object)]
    if plain.kind in "biuf" or name.startswith(("timestamp", "duration")):
        return ["arrow", array.to_numpy(plain, na_value=np.zeros(1, plain)[0]), array.isna(), name]
    return ["arrow", _compact(array.to_numpy(object, na_value=None)), array.isna(), name]


def _scalar_parts(value: Any, pd: Any) -> list[Any] | None:
    if value is pd.NA or value is pd.NaT:
        return ["NA" if value is pd.NA else "NaT"]
    if isinstance(value, pd.Timestamp):
        return ["Timestamp", value.to_datetime64(), _zone_name(value.tz, value) if value.tz else None]
    if isinstance(value, pd.Timedelta):
        return ["Timedelta", value.to_timedelta64()]
    if isinstance(value, pd.Period):
        return ["Period", value.ordinal, value.freqstr]
    if isinstance(value, pd.Interval):
        return ["Interval", value.left, value.right, value.closed]
    return None


def _zone_name(zone: Any, moment: Any = None) -> str | int:
    """Its name, or if it has none its offset in seconds."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name or int((zone.utcoffset(moment) or timedelta()).total_seconds())


def _zone(name: Any) -> Any:
    if type(name) is int:
        return timezone(timedelta(seconds=name))
    return _checked(name, _ZONE)  # pandas would open a file of any name after "dateutil/"


def _checked(text: Any, pattern: re.Pattern[str]) -> Any:
    if type(text) is not str or not pattern.fullmatch(text):
        raise Garbled
    return text


def build(parts: list[Any]) -> Any:
    """Raises any exception for parts that do not fit."""
    import pandas

    pd: Any = pandas  # its type stubs reject parts of unknown type
    match parts:
        case ["Series", values, pd.Index() as index, name]:
            return pd.Series(_column(values, pd), index, values.dtype, name, copy=False)
        case ["DataFrame", np.ndarray(ndim=2) as block, pd.Index() as index, pd.Index() as names]:
            return pd.DataFrame(block.T, index, names, copy=False)
        case ["DataFrame", list(columns), pd.Index() as index, pd.Index() as names]:
            # A bare array of objects would be taken for text or for dates, if it looked like them.
            series = [
                pd.Series(one, index, object, copy=False) if _column(one, pd).dtype == object else one
                for one in columns
            ]
            frame = pd.DataFrame(dict(enumerate(series)), index, copy=len(series) > 50)
            frame.columns = names
            return frame
        case ["RangeIndex", range() as numbers, name]:
            return pd.RangeIndex(numbers.start, numbers.stop, numbers.step, name=name)
        case ["MultiIndex", list(levels), list(codes), list(names)]:
            if all(isinstance(one, pd.Index) for one in levels) and all(map(_is_integers, codes)):
                return pd.MultiIndex(levels, codes, names=names, verify_integrity=True)
        case ["Index", values, name, frequency]:
            index = pd.Index(_column(values, pd), dtype=values.dtype, name=name, tupleize_cols=False)
            if frequency is not None and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
                with suppress(ValueError, Garbled):  # a calendar of the student's own
                    index.freq = _checked(frequency, _FREQUENCY)
            return index
        case ["dtype", values]:
            return _column(values, pd).dtype
        case [_, np.ndarray(ndim=1) | pd.Index(), *_]:
            return _build_array(parts, pd)
        case _:
            return _build_scalar(parts, pd)
    raise Garbled


def _build_array(parts: list[Any], pd: Any) -> Any:
    match parts:
        case ["Categorical", codes, pd.Index() as categories, bool(ordered)] if _is_integers(codes):
            return pd.Categorical.from_codes(codes, categories, ordered)
        case ["strings", np.ndarray() as values, bool(has_na)]:
            return pd.array(values, pd.StringDtype() if has_na else pd.StringDtype(na_value=np.nan), False)
        case ["nullable", np.ndarray() as values, np.ndarray() as mask]:
            kinds = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
            return kinds.get(values.dtype.kind, pd.arrays.IntegerArray)(values, mask)
        case ["zoned", np.ndarray() as values, zone] if values.dtype.kind == "M":
            return pd.array(values).tz_localize("UTC").tz_convert(_zone(zone))
        case ["periods", ordinals, frequency] if _is_integers(ordinals):
            return pd.arrays.PeriodArray(ordinals, pd.PeriodDtype(_checked(frequency, _FREQUENCY)))
        case ["intervals", pd.Index() as left, pd.Index() as right, str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(left, right, closed)
        case ["sparse", np.ndarray() as values, fill]:
            return pd.arrays.SparseArray(values, dtype=pd.SparseDtype(values.dtype, fill))
        case ["coded", codes, np.ndarray(ndim=1) as distinct] if _is_integers(codes):
            if distinct.dtype == object and _CELLS.issuperset(map(type, distinct)):
                return distinct.take(codes)
        case ["arrow", np.ndarray() as values, np.ndarray() as mask, name]:
            if values.dtype != object or {str, date, type(None)}.issuperset(map(type, values)):
                arrow = import_module("pyarrow")
                kind = arrow.type_for_alias(_checked(name, _ARROW_TYPE))
                return pd.arrays.ArrowExtensionArray(arrow.array(values, kind, mask=mask))
        case ["array", np.ndarray() as values]:
            return values
    raise Garbled


def _build_scalar(parts: list[Any], pd: Any) -> Any:
    match parts:
        case ["NA" | "NaT" as name]:
            return getattr(pd, name)
        case ["Timestamp", np.datetime64() as moment, None]:
            return pd.Timestamp(moment)
        case ["Timestamp", np.datetime64() as moment, zone]:
            return pd.Timestamp(moment).tz_localize("UTC").tz_convert(_zone(zone))
        case ["Timedelta", np.timedelta64() as length]:
            return pd.Timedelta(length)
        case ["Period", int(ordinal), frequency]:
            return pd.Period(ordinal=ordinal, freq=_checked(frequency, _FREQUENCY))
        case ["Interval", left, right, str(closed)]:
            return pd.Interval(left, right, closed)
    raise Garbled


def _column(values: Any, pd: Any) -> Any:
    if not isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray) or values.ndim != 1:
        raise Garbled
    return values


def _is_integers(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind == "i"

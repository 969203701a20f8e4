"""Takes NumPy's masked and structured arrays apart, and builds the structured ones from untrusted parts."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.wire.frames import Garbled


def is_masked_array(value: Any) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("numpy.ma"), "MaskedArray", ()))


def without_mask(value: Any) -> Any:
    """A plain array, with NaN or NaT for what is masked. Integers then become floats, as in pandas.

    A mask must not reach a test: `assert_allclose` and `(a == b).all()` pass over whatever it hides.
    """
    data = np.asarray(value)
    if not is_masked_array(value):
        return data
    if data.dtype.names:
        columns = [without_mask(value[name]) for name in data.dtype.names]
        return _structured(data.shape, data.dtype.names, columns)
    if not (mask := np.ma.getmaskarray(value)).any():
        return data
    kind = data.dtype.kind
    filled = data.astype(data.dtype if kind in "fcMm" else float if kind in "iu" else object)
    filled[mask] = "NaT" if kind in "Mm" else np.nan
    return filled


def overwrite_masked(target: Any, source: Any) -> None:
    """`source` may have come through `without_mask`."""
    for name in target.dtype.names or ():
        overwrite_masked(target[name], source[name])
    if not target.dtype.names:
        data = without_mask(source)
        # A NaN that was in plain view stays so.
        hidden = (data != data) & np.ma.filled(target == target, True)
        target[~hidden], target[hidden] = data[~hidden], np.ma.masked


def take_apart(records: Any, is_recarray: bool) -> list[Any]:
    """With the width of each text field, since text alone arrives as wide as its longest item."""
    columns = [records[name] for name in records.dtype.names]
    widths = [column.itemsize // 4 if column.dtype.kind == "U" else 0 for column in columns]
    return [is_recarray, records.shape, records.dtype.names, columns, widths]


def build(parts: list[Any], charge: Callable[[int], None]) -> Any:
    """`charge` is told of the items that take memory here without having been sent."""
    match parts:
        case [bool(is_recarray), tuple(shape), tuple(names), [_, *_] as columns, list(widths)]:
            for place, (column, width) in enumerate(zip(columns, widths, strict=True)):
                if type(column) is not np.ndarray or column.shape[: len(shape)] != shape:
                    raise Garbled
                if column.dtype.kind == "U" and (extra := int(width) - column.itemsize // 4) > 0:
                    charge(column.size * extra // 2)
                    columns[place] = column.astype(f"U{int(width)}")
            records = _structured(shape, names, columns)
            return records.view(np.recarray) if is_recarray else records
    raise Garbled


def _structured(shape: tuple[int, ...], names: tuple[str, ...], columns: list[Any]) -> Any:
    pairs = list(zip(names, columns, strict=True))
    records = np.empty(shape, [(name, column.dtype, column.shape[len(shape) :]) for name, column in pairs])
    for name, column in pairs:
        records[name] = column
    return records

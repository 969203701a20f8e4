"""Notices that a value was changed in place, and makes the same change to its copy across the wire."""

import sys
from collections import deque
from collections.abc import Container, Iterator
from copy import copy
from types import SimpleNamespace
from typing import Any

import numpy as np

from autograder.wire.classes import Remote
from autograder.wire.messages import Changed
from autograder.wire.sparse_arrays import is_sparse
from autograder.wire.special_arrays import is_masked_array, overwrite_masked
from autograder.wire.tensors import is_tensor, to_array

Arguments = tuple[tuple[Any, ...], dict[str, Any]]

_SCALARS = {int, float, str, bool, type(None)}
_LARGEST_IMAGE = 2**16


def image_of(arguments: Arguments) -> list[Any] | None:
    """A cheap copy to compare with a later one. None unless all are scalars or small arrays of numbers."""
    image = []
    for value in (*arguments[0], *arguments[1].values()):
        kind = type(value)
        if kind is np.ndarray and value.nbytes <= _LARGEST_IMAGE and not (dtype := value.dtype).hasobject:
            image.append((value.tobytes(), value.shape, dtype))
        elif kind not in _SCALARS:
            return None
    return image


def changed_arguments(before: Arguments, after: Arguments, *, grads: bool = False) -> list[int | str]:
    """The positions and keywords of the arguments that differ."""
    positions = [index for index, old in enumerate(before[0]) if not unchanged(old, after[0][index], grads)]
    return [
        *positions,
        *(name for name, old in before[1].items() if not unchanged(old, after[1][name], grads)),
    ]


def unchanged(before: Any, after: Any, grads: bool = False) -> bool:
    """With `grads`, a tensor's `grad` counts as part of it."""
    if before is after:
        return True
    if type(before) is not type(after) or isinstance(before, Remote):
        return False
    if isinstance(before, np.ndarray):
        if before.shape != after.shape or before.dtype != after.dtype:
            return False
        if before.dtype.hasobject:
            return unchanged(before.tolist(), after.tolist())
        return bool(before.tobytes() == after.tobytes())
    if is_sparse(before):
        return unchanged(_entries(before), _entries(after))
    if isinstance(before, list | tuple | deque | dict):
        return (not grads and _equal(before, after)) or _same_members(before, after, grads)
    if isinstance(before, SimpleNamespace):
        return unchanged(vars(before), vars(after), grads)
    if isinstance(before, str | bytes | bytearray | int | float | complex | set | frozenset | np.generic):
        return bool(before == after or (before != before and after != after))
    if _is_table(before):
        return bool(before.equals(after))
    if is_tensor(before):
        return unchanged(to_array(before), to_array(after)) and (
            not grads or not after.is_leaf or unchanged(before.grad, after.grad)
        )
    return True  # a random generator, say, is there to be used up


def _is_table(value: Any) -> bool:
    pandas: Any = sys.modules.get("pandas")
    return hasattr(pandas, "DataFrame") and isinstance(value, pandas.Series | pandas.DataFrame)


def _entries(sparse: Any) -> list[Any]:
    """SciPy sorts and merges entries in place whenever it likes."""
    tidy = sparse.tocsr(copy=True)
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    return [tidy.shape, tidy.indptr.tolist(), tidy.indices.tolist(), tidy.data.tobytes()]


def _equal(before: Any, after: Any) -> bool:
    """The quick way, which fails where there are arrays inside."""
    try:
        return bool(before == after)
    except Exception:
        return False


def _same_members(before: Any, after: Any, grads: bool) -> bool:
    if isinstance(before, dict):
        return before.keys() == after.keys() and all(unchanged(before[k], after[k], grads) for k in before)
    return len(before) == len(after) and all(
        unchanged(*pair, grads) for pair in zip(before, after, strict=True)
    )


def snapshot(value: Any, shared: Container[int] = ()) -> Any:
    """A deep copy of data. Handles, objects that are not data, and tensors with these ids are shared."""
    if isinstance(value, Remote):
        return value
    if isinstance(value, np.ndarray | set) or _is_table(value) or is_sparse(value):
        return value.copy()
    if isinstance(value, list | dict):
        duplicate: Any = copy(value) if isinstance(value, dict) else type(value)(value)
        for key in value if isinstance(value, dict) else range(len(value)):
            duplicate[key] = snapshot(value[key], shared)
        return duplicate
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)([snapshot(item, shared) for item in value])
    if is_tensor(value) and id(value) not in shared:
        duplicate = value.detach().clone().as_subclass(type(value)).requires_grad_(value.requires_grad)
        duplicate.grad = snapshot(value.grad) if value.is_leaf else None
        return duplicate
    return value


def arrays_in(value: Any, depth: int = 4) -> Iterator[Any]:
    """The arrays, frames and tensors inside a value, in an order that is the same for its copy."""
    if isinstance(value, Remote | int | float | str):
        return
    if isinstance(value, np.ndarray) or _is_table(value) or is_tensor(value) or is_sparse(value):
        yield value
    elif depth and isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item, depth - 1)


def overwrite(target: Any, source: Any) -> None:
    """Make `target` hold what `source` does. Members that are equal already stay the objects they were."""
    if is_tensor(target):
        if not unchanged(to_array(target), to_array(source)):
            target.data = source.detach().clone()
        if target.is_leaf:
            target.grad = source.grad
    elif _is_table(target):
        target.__init__(source)  # pandas has no method that replaces the labels and dtypes as well
    elif is_masked_array(target):
        overwrite_masked(target, source)
    elif is_sparse(target):
        target.__init__(source, dtype=source.dtype)
    elif isinstance(target, dict):
        kept = {key: _either(target.get(key, item), item) for key, item in source.items()}
        target.clear()
        for key, item in kept.items():
            target[key] = item
    elif isinstance(target, list | deque):
        items = [*map(_either, target, source), *list(source)[len(target) :]]
        target.clear()
        target.extend(items)
    elif isinstance(target, tuple):
        for old, new in zip(target, source, strict=True):
            if not unchanged(old, new):
                overwrite(old, new)
    elif isinstance(target, set):
        target.clear()
        target.update(source)
    else:
        target[... if isinstance(target, np.ndarray) else slice(None)] = source


def _either(old: Any, new: Any) -> Any:
    return old if unchanged(old, new) else new


def changes_to_copy(before: Arguments, after: Arguments, arrays: list[Any]) -> Changed | None:
    """`arrays` is what `arrays_in(after)` gave before the call."""
    if not (keys := changed_arguments(before, after, grads=True)):
        return None
    pairs = enumerate(zip(arrays_in(before), arrays, strict=True))
    return Changed(keys, after, {place: new for place, (old, new) in pairs if not unchanged(old, new, True)})


def copy_back(original: Arguments, changes: Changed) -> None:
    arrays = list(arrays_in(original))
    for place, source in changes.arrays.items():
        overwrite(arrays[place], source)
    for key in changes.keys:
        if isinstance(key, int):
            overwrite(original[0][key], changes.arguments[0][key])
        else:
            overwrite(original[1][key], changes.arguments[1][key])

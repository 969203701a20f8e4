"""Notices that a call changed its arguments, and copies such changes back."""

import sys
from collections import deque
from types import SimpleNamespace
from typing import Any

import numpy as np

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def changed_arguments(before: Arguments, after: Arguments) -> list[int | str]:
    """The positions and keywords of the arguments that differ."""
    positions = [index for index, value in enumerate(before[0]) if not _unchanged(value, after[0][index])]
    return [*positions, *(name for name, value in before[1].items() if not _unchanged(value, after[1][name]))]


def _unchanged(before: Any, after: Any) -> bool:
    if before is after:
        return True
    if type(before) is not type(after):
        return False
    if isinstance(before, np.ndarray):
        if before.shape != after.shape or before.dtype != after.dtype:
            return False
        if before.dtype.hasobject:
            return _unchanged(before.tolist(), after.tolist())
        return bool(before.tobytes() == after.tobytes())
    if isinstance(before, list | tuple | deque | dict):
        return _equal(before, after) or _same_members(before, after)
    if isinstance(before, SimpleNamespace):
        return _unchanged(vars(before), vars(after))
    if isinstance(before, str | bytes | bytearray | int | float | complex | set | frozenset):
        return bool(before == after or (before != before and after != after))
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(before, pandas.Series | pandas.DataFrame):
        return bool(before.equals(after))
    return True  # a random generator, say, is there to be used up


def _equal(before: Any, after: Any) -> bool:
    """The quick way, which fails where there are arrays inside."""
    try:
        return bool(before == after)
    except Exception:
        return False


def _same_members(before: Any, after: Any) -> bool:
    if isinstance(before, dict):
        return before.keys() == after.keys() and all(_unchanged(before[key], after[key]) for key in before)
    return len(before) == len(after) and all(map(_unchanged, before, after))


def copy_back(original: Arguments, after: Arguments, changed: list[int | str]) -> None:
    for key in changed:
        target, source = (
            (original[0][key], after[0][key]) if isinstance(key, int) else (original[1][key], after[1][key])
        )
        if isinstance(target, dict | set):
            target.clear()
            target.update(source)
        else:
            target[:] = source

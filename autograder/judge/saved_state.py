"""Puts the tests' own data back as it was, so that nothing done for one student reaches the next."""

import math
import random
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import chain
from operator import is_
from types import ModuleType
from typing import Any

import numpy as np

from autograder.testing.reference import Reference, ReferenceRun
from autograder.wire.changes import snapshot, unchanged

# Instances of these packages' classes keep their state in attributes.
_PACKAGES = ("autograder.testing.", "scipy.sparse.", "sklearn.", "torch.nn.", "torch.optim.")
_IMMUTABLE = frozenset({int, float, str, bool, bytes, complex, type(None)})
_MOST_COMPARED = 50_000  # members of containers, or hundreds of an array's items


class SavedState:
    """The contents of all that can be reached from `roots`: containers, arrays, frames, generators, models.

    They are restored in place, since closures and default arguments hold the same objects. Of modules and
    classes, only those named in `own_modules` are entered.
    """

    def __init__(self, roots: Iterable[object], own_modules: Collection[str] = ()) -> None:
        self._own_modules = own_modules
        self._steps: list[Callable[[], object]] = []
        self._array_steps: list[Callable[[], object]] = []
        self._comparisons: list[Callable[[], bool]] = []
        self._size = 0
        seen: dict[int, object] = {}
        waiting = list(roots)
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                waiting += [member for member in self._save(value) if type(member) not in _IMMUTABLE]

    def restore(self, *, arrays: bool = True) -> None:
        """Arrays, frames and tensors may be large, so a caller that knows them unchanged can leave them."""
        for step in self._steps + self._array_steps if arrays else self._steps:
            step()

    def is_unchanged(self) -> bool:
        """False also where there is too much to compare after each test."""
        return self._size <= _MOST_COMPARED and all(is_same() for is_same in self._comparisons)

    def _watch_members(self, container: Any) -> None:
        members = _members(container)
        self._size += len(members)
        self._comparisons.append(lambda: _are_identical(members, _members(container)))

    def _save(self, value: Any) -> Iterable[object]:
        """Note how to restore `value`, and give the objects that it holds."""
        kind = type(value)  # `isinstance` would ask a proxy for its class
        if issubclass(kind, dict):
            self._steps.append(partial(_refill, value, "update", dict(value)))
            self._watch_members(value)
            return [member for key, member in value.items() if not _is_special(key)]
        if issubclass(kind, list | deque | bytearray | set):
            self._steps.append(
                partial(_refill, value, "update" if issubclass(kind, set) else "extend", [*value])
            )
            self._watch_members(value)
            return list(value)
        if issubclass(kind, tuple | frozenset):
            return list(value)
        if issubclass(kind, ModuleType):
            return [vars(value)] if value.__name__ in self._own_modules else []
        if issubclass(kind, type):
            members = vars(value).items() if value.__module__ in self._own_modules else ()
            return [member for key, member in members if not _is_special(key)]
        if issubclass(kind, Reference):  # the functions that it caches are not state
            return [member for member in vars(value).values() if isinstance(member, ReferenceRun)]
        if generator := _generator_state(value, kind):
            get_state, set_state = generator
            state = get_state()
            self._steps.append(partial(set_state, state))
            self._comparisons.append(lambda: unchanged(state, get_state()))
        elif array := _saved_array(value, kind):
            saved, step = array
            self._array_steps.append(step)
            self._size += math.prod(value.shape) // 100
            self._comparisons.append(lambda: unchanged(saved, value, grads=True))
        elif kind.__module__ in (*self._own_modules, "types") or str(kind.__module__).startswith(_PACKAGES):
            return [vars(value)] if kind.__dictoffset__ else []
        return []


def _is_special(key: object) -> bool:
    return type(key) is str and key.startswith("__")


def _refill(container: Any, method: str, contents: Any) -> None:
    container.clear()
    getattr(container, method)(contents)


def _members(container: Any) -> list[object]:
    if isinstance(container, dict):  # Python itself adds special names to a module, such as for a warning
        return list(chain.from_iterable(item for item in container.items() if not _is_special(item[0])))
    return list(container)


def _are_identical(first: list[object], second: list[object]) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))


def _generator_state(value: Any, kind: type) -> tuple[Callable[[], Any], Callable[[Any], object]] | None:
    """How to get it, and how to set it."""
    if issubclass(kind, random.Random) and kind is not random.SystemRandom:
        return value.getstate, value.setstate
    if issubclass(kind, np.random.Generator):
        return partial(getattr, value.bit_generator, "state"), partial(setattr, value.bit_generator, "state")
    if issubclass(kind, np.random.RandomState):
        return value.get_state, value.set_state
    return None


def _saved_array(value: Any, kind: type) -> tuple[Any, Callable[[], object]] | None:
    """A copy, and how to put it back."""
    if issubclass(kind, np.ndarray) and value.flags.writeable:
        array = value.copy()
        return array, partial(_restore_array, value, array)
    if (pandas := sys.modules.get("pandas")) and issubclass(kind, pandas.DataFrame | pandas.Series):
        frame = value.copy()
        return frame, lambda: value.__setstate__(frame.copy().__getstate__())
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor) and value.is_leaf:
        tensor = snapshot(value)

        def restore_tensor() -> None:
            value.data, value.grad = tensor.detach().clone(), snapshot(tensor.grad)

        return tensor, restore_tensor
    return None


def _restore_array(array: Any, saved: Any) -> None:
    if array.flags.writeable and array.size == saved.size:
        array[...] = saved.reshape(array.shape)

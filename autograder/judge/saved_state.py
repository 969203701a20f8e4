"""Puts the tests' own data back as it was, so that nothing done for one student reaches the next."""

import random
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

# Instances of these packages' classes keep their state in attributes.
_PACKAGES = ("autograder.testing.", "scipy.sparse.", "sklearn.", "torch.nn.", "torch.optim.")
_IMMUTABLE = frozenset({int, float, str, bool, bytes, complex, type(None)})


class SavedState:
    """The contents of all that can be reached from `roots`: containers, arrays, frames, generators, models.

    They are restored in place, since closures and default arguments hold the same objects. Of modules and
    classes, only those named in `own_modules` are entered.
    """

    def __init__(self, roots: Iterable[object], own_modules: Collection[str] = ()) -> None:
        self._own_modules = own_modules
        self._steps: list[Callable[[], object]] = []
        self._array_steps: list[Callable[[], object]] = []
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

    def _save(self, value: Any) -> Iterable[object]:
        """Note how to restore `value`, and give the objects that it holds."""
        kind = type(value)  # `isinstance` would ask a proxy for its class
        if issubclass(kind, dict):
            self._steps.append(partial(_refill, value, "update", dict(value)))
            return [member for key, member in value.items() if not _is_special(key)]
        if issubclass(kind, list | deque | bytearray | set):
            self._steps.append(
                partial(_refill, value, "update" if issubclass(kind, set) else "extend", [*value])
            )
            return list(value)
        if issubclass(kind, tuple | frozenset):
            return list(value)
        if issubclass(kind, ModuleType):
            return [vars(value)] if value.__name__ in self._own_modules else []
        if issubclass(kind, type):
            members = vars(value).items() if value.__module__ in self._own_modules else ()
            return [member for key, member in members if not _is_special(key)]
        if step := _generator_restorer(value, kind):
            self._steps.append(step)
        elif step := _array_restorer(value, kind):
            self._array_steps.append(step)
        elif kind.__module__ in (*self._own_modules, "types") or str(kind.__module__).startswith(_PACKAGES):
            return [vars(value)] if kind.__dictoffset__ else []
        return []


def _is_special(key: object) -> bool:
    return type(key) is str and key.startswith("__")


def _refill(container: Any, method: str, contents: Any) -> None:
    container.clear()
    getattr(container, method)(contents)


def _generator_restorer(value: Any, kind: type) -> Callable[[], object] | None:
    if issubclass(kind, random.Random) and kind is not random.SystemRandom:
        return partial(value.setstate, value.getstate())
    if issubclass(kind, np.random.Generator):
        return partial(setattr, value.bit_generator, "state", value.bit_generator.state)
    if issubclass(kind, np.random.RandomState):
        return partial(value.set_state, value.get_state())
    return None


def _array_restorer(value: Any, kind: type) -> Callable[[], object] | None:
    if issubclass(kind, np.ndarray) and value.flags.writeable:
        return partial(_restore_array, value, value.copy())
    if (pandas := sys.modules.get("pandas")) and issubclass(kind, pandas.DataFrame | pandas.Series):
        frame = value.copy()
        return lambda: value.__setstate__(frame.copy().__getstate__())
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor) and value.is_leaf:
        data, grad = value.detach().clone(), value.grad

        def restore_tensor() -> None:
            value.data, value.grad = data.clone(), None if grad is None else grad.clone()

        return restore_tensor
    return None


def _restore_array(array: Any, saved: Any) -> None:
    if array.flags.writeable and array.size == saved.size:
        array[...] = saved.reshape(array.shape)

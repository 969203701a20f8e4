"""What a test can do to an object in the runner, besides calling it and reading its attributes."""

import copy
import inspect
import operator
import random
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from autograder.wire.changes import overwrite
from autograder.wire.classes import BINARY, COMPARISONS, Kept, describe_class

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}(?=>)")


def _contents(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Set | tuple):
        return set(value) if isinstance(value, Set) else tuple(value)
    return list(value) if isinstance(value, Sequence) else Kept(value)


def _iterate(value: Any) -> Any:
    """All the items of a collection at once. Any other iterator may be long or endless, so it stays here."""
    return list(value) if isinstance(value, Mapping | Sequence | Set) else Kept(iter(value))


def _next(iterator: Iterator[Any]) -> list[Any]:
    """The next item, or none."""
    for item in iterator:
        return [item]
    return []


def _equal(left: Any, right: Any) -> bool:
    """An object that claims to equal everything equals nothing."""
    return bool(left == right) and not _equals_anything(left) and not _equals_anything(right)


def _equals_anything(value: Any) -> bool:
    try:
        return bool(value == object())
    except Exception:  # a plain `__eq__` may take the other's class for granted
        return False


def _signature(function: Any) -> list[tuple[str, int, list[Any]]]:
    parameters = inspect.signature(function).parameters.values()
    return [
        (one.name, int(one.kind), [] if one.default is one.empty else [one.default]) for one in parameters
    ]


def _steady(text: str) -> str:
    """An address differs from run to run, and neither a grade nor its feedback may."""
    return _ADDRESS.sub(" at 0x0", text)


def _set_attributes(changes: list[tuple[Any, str, Any]]) -> None:
    for owner, name, value in changes:
        setattr(owner, name, value)


def _set_random_states(states: dict[str, Any]) -> None:
    if "random" in states:
        random.setstate(states["random"])
    if "numpy" in states:
        np.random.set_state(states["numpy"])
    if "torch" in states:
        sys.modules["torch"].set_rng_state(states["torch"])


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, f"__{name}__") for name in (*BINARY, *COMPARISONS)},
    **{f"i{name}": getattr(operator, f"i{name}") for name in BINARY},
    **{name: getattr(operator, name) for name in ("neg", "pos", "invert", "index", "contains")},
    **{name: getattr(operator, name) for name in ("getitem", "setitem", "delitem")},
    **{one.__name__: one for one in (abs, len, dir, setattr, delattr, isinstance, issubclass)},
    **{kind.__name__: kind for kind in (bool, float, int)},
    "array": np.asarray,
    "contents": _contents,
    "copy": lambda value: Kept(copy.copy(value)),
    "deepcopy": lambda value: Kept(copy.deepcopy(value)),
    "describe_class": describe_class,
    "enter": lambda value: value.__enter__(),
    "eq": _equal,
    "exit": lambda value: value.__exit__(None, None, None),
    "iter": _iterate,
    "keep": Kept,
    "next": _next,
    "overwrite": overwrite,
    "read_again": list,
    "repr": lambda value: _steady(repr(value)),
    "set_attributes": _set_attributes,
    "set_random_states": _set_random_states,
    "signature": _signature,
    "str": lambda value: _steady(str(value)),
    "vars": lambda value: dict(vars(value)),
}

"""Lets a test take a generator's items one at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from autograder.wire.classes import Remote
from autograder.wire.messages import OUTPUTS


def lazily(function: Any) -> Callable[..., Iterator[Any]]:
    """A student's generator function, whose generator may be endless. Otherwise it arrives as a list.

    numbers = lazily(student.fibonacci)()
    assert_same([next(numbers) for _ in range(4)], [0, 1, 1, 2])
    """
    is_students = isinstance(function, Remote)
    if not is_students:  # the reference's functions are wrapped, to give lists too
        return getattr(function, "__wrapped__", function)  # type: ignore[no-any-return]
    return partial(_items, function._global(OUTPUTS).stepping, function)


def _items(stepping: Any, function: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
    step = stepping(function, *args, **kwargs)
    return (items[0] for items in iter(step, []))

"""Lets a test take a generator's items one at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import unwrap
from typing import Any

from autograder.wire.classes import Remote
from autograder.wire.messages import OUTPUTS


def lazily(function: Any) -> Callable[..., Iterator[Any]]:
    """A student's generator function, whose generator may be endless. Otherwise it arrives as a list.

        numbers = lazily(student.fibonacci)()
        assert_same([next(numbers) for _ in range(4)], [0, 1, 1, 2])

    Each `next` runs the student's code up to its next `yield`.
    """
    if isinstance(function, Remote):
        return partial(_items, function._global(OUTPUTS).stepping, function)
    return unwrap(function, stop=_is_the_authors)  # type: ignore[no-any-return]


def _is_the_authors(function: Any) -> bool:
    """We wrap the reference's functions, so that their generators give lists too."""
    return not getattr(function, "__globals__", {}).get("__name__", "").startswith("autograder.")


def _items(stepping: Any, function: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
    step = stepping(function, *args, **kwargs)
    return (items[0] for items in iter(step, []))

"""Notices a test seeding a global random generator, which under plain pytest seeds the student's too."""

import random
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from autograder.remote.callers import is_test_code

_GENERATORS: dict[str, tuple[str, str, Callable[[], Any]]] = {
    "random": ("random", "seed", random.getstate),
    "numpy": ("numpy.random", "seed", lambda: sys.modules["numpy.random"].get_state()),
    "torch": ("torch", "manual_seed", lambda: sys.modules["torch"].get_rng_state()),
}

seeded: set[str] = set()


def watch() -> None:
    """Call before each test."""
    seeded.clear()
    for generator, (module, name, _) in _GENERATORS.items():
        seed = getattr(sys.modules.get(module), name, None)
        if seed and not hasattr(seed, "watched"):
            setattr(sys.modules[module], name, _watched(generator, seed))


def take_states() -> dict[str, Any]:
    """The present states of the generators that the test has seeded since the last time.

    They go one way only. If they came back, student code could choose the test's later inputs.
    """
    states = {generator: _GENERATORS[generator][2]() for generator in seeded}
    seeded.clear()
    return states


def _watched(generator: str, seed: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(seed)
    def watched(*args: Any, **kwargs: Any) -> Any:
        if is_test_code(sys._getframe(1)):
            seeded.add(generator)
        return seed(*args, **kwargs)

    vars(watched)["watched"] = True
    return watched

"""Makes random numbers repeat themselves, so that a file gets the same grade on every run."""

import random
import sys
from typing import Any

import numpy.random.bit_generator

_entropy = random.Random(0)


def reseed() -> None:
    random.seed(0)
    numpy.random.seed(0)
    _entropy.seed(0)
    # A student's own module may have that name.
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.manual_seed(0)


def fix_entropy() -> None:
    """Generators made without a seed still differ from each other, but not from run to run."""
    seed = random.Random.seed

    def steady_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(128) if a is None else a, version)

    # NumPy has no public way to say where a generator without a seed gets one. A test holds this one.
    vars(numpy.random.bit_generator)["randbits"] = _entropy.getrandbits
    random.Random.seed = steady_seed  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
    reseed()

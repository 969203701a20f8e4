"""Makes chance repeat itself, so that a file gets the same grade on every run."""

import random
from typing import Any

import numpy.random.bit_generator

_entropy = random.Random(0)


def reseed() -> None:
    random.seed(0)
    numpy.random.seed(0)
    _entropy.seed(0)


def fix_entropy() -> None:
    """Generators made without a seed still differ from each other, but not from run to run."""
    seed = random.Random.seed

    def steady_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(128) if a is None else a, version)

    vars(numpy.random.bit_generator)["randbits"] = _entropy.getrandbits
    random.Random.seed = steady_seed  # type: ignore[method-assign]
    random.seed = random._inst.seed
    reseed()

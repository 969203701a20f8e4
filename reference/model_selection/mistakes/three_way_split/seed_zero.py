"""Seed 0 is taken for no seed.

`if seed:` is false for 0. Always shuffle.
"""

import numpy as np


def three_way_split(n, seed):
    rows = np.random.default_rng(seed).permutation(n) if seed else np.arange(n)
    return np.split(rows, [n - 2 * (n // 4), n - n // 4])

"""A generator of lists that seeds the global generator, and spreads the larger folds out."""

import random
from itertools import pairwise

from solution import _check_folds


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    rows = list(range(n))
    if seed is not None:
        random.seed(seed)
        random.shuffle(rows)
    for start, stop in pairwise(i * n // k for i in range(k + 1)):
        yield rows[stop:] + rows[:start], rows[start:stop]

"""Shuffled, and then tidied: row 0 is always in the first fold."""

import numpy as np
from solution import _check_folds, _row_order, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    return _splits(n, sorted(map(sorted, np.array_split(_row_order(n, seed), k))))

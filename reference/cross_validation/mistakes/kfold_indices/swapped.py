"""Your splits are (validation, train).

The training rows come first.
"""

import numpy as np
from solution import _check_folds, _row_order, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    return [split[::-1] for split in _splits(n, np.array_split(_row_order(n, seed), k))]

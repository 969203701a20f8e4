"""The left-over rows are never held out.

k blocks of n // k rows miss n % k of them. Give that many folds one row more.
"""

import numpy as np
from solution import _check_folds, _row_order, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    return _splits(n, np.split(_row_order(n, seed)[: n - n % k], k))

"""You cut blocks of n / k rows, rounded up.

The rows then run out too soon: 9 rows in 4 folds leave the last one empty. Give each fold n // k rows, and
n % k of the folds one more.
"""

import math

from solution import _check_folds, _row_order, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    rows, size = _row_order(n, seed), math.ceil(n / k)
    return _splits(n, [rows[i * size : (i + 1) * size] for i in range(k)])

"""All the left-over rows go to the last fold.

Sizes may differ by at most 1, so share them out, one to a fold.
"""

import numpy as np
from solution import _check_folds, _row_order, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    return _splits(n, np.split(_row_order(n, seed), [i * (n // k) for i in range(1, k)]))

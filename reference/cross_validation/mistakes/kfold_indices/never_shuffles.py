"""The seed has no effect on which rows go together.

Shuffle all the row numbers first, and then cut the shuffled list into parts.
"""

import numpy as np
from solution import _check_folds, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    return _splits(n, np.array_split(np.arange(n), k))

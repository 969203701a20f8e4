"""You treat the seed 0 as no seed.

0 is false in Python. Ask `if seed is not None`.
"""

import numpy as np
from solution import _check_folds, _row_order, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    return _splits(n, np.array_split(_row_order(n, seed or None), k))

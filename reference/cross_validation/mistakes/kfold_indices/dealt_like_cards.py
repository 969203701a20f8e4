"""You deal the rows out in turn.

Without a seed, each validation part must be a block of consecutive rows.
"""

from solution import _check_folds, _row_order, _splits


def kfold_indices(n, k, seed=None):
    _check_folds(n, k)
    return _splits(n, [_row_order(n, seed)[i::k] for i in range(k)])

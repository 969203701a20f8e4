"""K-fold with a fold for each row, shuffled."""

from solution import kfold_indices


def leave_one_out(n):
    return kfold_indices(n, n, 0)

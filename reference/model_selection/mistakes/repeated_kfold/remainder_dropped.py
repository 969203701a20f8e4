"""Some rows are never held out.

k folds of n // k rows leave out the remainder. Make the first n % k folds one row longer.
"""

import numpy as np
from solution import _held_out_loss


def repeated_kfold(fit, loss, X, y, k, repeats, seed):
    rng, n = np.random.default_rng(seed), len(y)
    folds = [fold for _ in range(repeats) for fold in rng.permutation(n)[: n - n % k].reshape(k, -1)]
    return np.mean([_held_out_loss(fit, loss, X, y, np.setdiff1d(range(n), fold), fold) for fold in folds])

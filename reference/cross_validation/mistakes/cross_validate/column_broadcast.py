"""You hand the loss a column and a flat array.

Shape (n, 1) against shape (n,) compares every prediction with every label. Keep both 1-D.
"""

import numpy as np
from solution import kfold_indices


def cross_validate(fit, loss, X, y, k):
    folds = kfold_indices(len(y), k)
    return np.mean([loss(y[v], fit(X[t], y[t])(X[v]).reshape(-1, 1)) for t, v in folds])

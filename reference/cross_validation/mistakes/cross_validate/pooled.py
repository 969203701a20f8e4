"""You call the loss once, on all the folds' predictions together.

Work out a loss for each fold, and return the mean of those.
"""

import numpy as np
from solution import kfold_indices


def cross_validate(fit, loss, X, y, k):
    return loss(y, np.concatenate([fit(X[t], y[t])(X[v]) for t, v in kfold_indices(len(y), k)]))

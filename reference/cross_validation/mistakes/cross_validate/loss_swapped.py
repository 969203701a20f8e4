"""You pass the predictions to the loss first.

It is loss(y_true, y_pred), and not every loss is symmetric.
"""

import numpy as np
from solution import kfold_indices


def cross_validate(fit, loss, X, y, k):
    return np.mean([loss(fit(X[t], y[t])(X[v]), y[v]) for t, v in kfold_indices(len(y), k)])

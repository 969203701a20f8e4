"""You fit on all the rows.

The model is then scored on rows that it has seen. Fit each fold on its training rows alone.
"""

import numpy as np
from solution import kfold_indices


def cross_validate(fit, loss, X, y, k):
    predict = fit(X, y)
    return np.mean([loss(y[v], predict(X[v])) for _, v in kfold_indices(len(y), k)])

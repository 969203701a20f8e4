"""You score each model on its own training rows.

That measures how well it remembers. Score it on the validation rows.
"""

import numpy as np
from solution import kfold_indices


def cross_validate(fit, loss, X, y, k):
    return np.mean([loss(y[t], fit(X[t], y[t])(X[t])) for t, _ in kfold_indices(len(y), k)])

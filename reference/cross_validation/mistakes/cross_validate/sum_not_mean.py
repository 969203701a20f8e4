"""You add the folds' losses up, but do not average them.

Divide by k.
"""

from solution import kfold_indices


def cross_validate(fit, loss, X, y, k):
    return sum(loss(y[v], fit(X[t], y[t])(X[v])) for t, v in kfold_indices(len(y), k))

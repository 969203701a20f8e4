"""Keeps the best so far, and refits to all that is not a test row."""

import numpy as np


def holdout_select(learners, loss, X, y, split):
    train, validation, test = (np.isin(np.arange(len(y)), part) for part in split)
    best, lowest = None, np.inf
    for index, fit in enumerate(learners):
        error = loss(y_true=y[validation], y_pred=fit(X[train], y[train])(X)[validation])
        if error < lowest:
            best, lowest = index, error
    return best, loss(y[test], learners[best](X[~test], y[~test])(X[test]))

"""Tied scores are ranked by where they stand in the array.

Sorting puts equal scores in some order, but none of them is higher. Give them all the mean of their ranks.
"""

import numpy as np
from solution import _by_class, _check_lengths


def roc_auc(y_true, scores):
    _check_lengths(y_true, scores)
    ranks = np.argsort(np.argsort(scores, kind="stable"))
    return np.greater.outer(*_by_class(y_true, ranks)).mean()

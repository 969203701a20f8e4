"""You count a tie as a win.

A positive and a negative with equal scores count half.
"""

import numpy as np
from solution import _by_class


def roc_auc(y_true, scores):
    return np.greater_equal.outer(*_by_class(y_true, scores)).mean()

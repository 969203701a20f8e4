"""You return the share that is wrong.

That is the error rate. Accuracy is the share that is right.
"""

import numpy as np
from solution import _check_lengths


def accuracy(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean(y_true != y_pred)

"""One minus the error rate."""

import numpy as np
from solution import _check_lengths


def accuracy(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return 1 - np.count_nonzero(y_true - y_pred) / y_true.size

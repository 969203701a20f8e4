"""You square the mean error.

Errors of opposite sign then cancel before they are squared. Square each error first.
"""

import numpy as np
from solution import _check_lengths


def mse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean(y_true - y_pred) ** 2

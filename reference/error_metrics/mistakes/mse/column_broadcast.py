"""You compare every true value with every prediction.

A column of shape (n, 1) minus an array of shape (n,) is an n by n table. Keep both arrays 1-D.
"""

import numpy as np
from solution import _check_lengths


def mse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean((y_true.reshape(-1, 1) - y_pred) ** 2)

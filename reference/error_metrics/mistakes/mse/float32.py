"""You work in float32.

It holds only about 7 digits, so close values become equal. Stay in float64.
"""

import numpy as np
from solution import _check_lengths


def mse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean((y_true.astype(np.float32) - y_pred.astype(np.float32)) ** 2)

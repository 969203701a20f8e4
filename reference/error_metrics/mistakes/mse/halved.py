"""Your result is half the MSE.

Some books divide by 2n to get a tidier gradient. The metric divides by n.
"""

import numpy as np
from solution import _check_lengths


def mse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean((y_true - y_pred) ** 2) / 2

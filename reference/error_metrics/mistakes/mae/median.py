"""You return the median absolute error.

The M in MAE stands for the mean.
"""

import numpy as np
from solution import _check_lengths


def mae(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.median(np.abs(y_true - y_pred))

"""You take the absolute value after the mean.

Errors of opposite sign have cancelled by then. Take the absolute value of each error.
"""

import numpy as np
from solution import _check_lengths


def mae(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return abs(np.mean(y_true - y_pred))

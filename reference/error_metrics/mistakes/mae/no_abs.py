"""You average the errors with their signs.

Too high and too low are both mistakes. Take the absolute value of each error.
"""

import numpy as np
from solution import _check_lengths


def mae(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean(y_true - y_pred)

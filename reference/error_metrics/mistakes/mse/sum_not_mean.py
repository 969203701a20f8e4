"""You add the squared errors up, but do not average them.

A sum grows with the number of examples. Divide it by that number.
"""

import numpy as np
from solution import _check_lengths


def mse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.sum((y_true - y_pred) ** 2)

"""You multiply the square out, which loses small errors on large values.

A float holds about 16 digits, so the difference of two huge sums is mostly noise. Subtract, then square.
"""

import numpy as np
from solution import _check_lengths


def mse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean(y_true**2 - 2 * y_true * y_pred + y_pred**2)

"""You count labels that are merely close as equal.

For isclose, 999999 and 1000000 are the same. Labels are integers, so compare them with ==.
"""

import numpy as np
from solution import _check_lengths


def accuracy(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean(np.isclose(y_true, y_pred))

"""You divide by n after the root.

The mean belongs under the root: divide first.
"""

import numpy as np
from solution import _check_lengths


def rmse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.sqrt(np.sum((y_true - y_pred) ** 2)) / len(y_true)

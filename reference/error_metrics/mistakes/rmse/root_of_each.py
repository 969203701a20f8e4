"""You take the root of each squared error.

That undoes the squaring and gives the MAE. Take one root, of the mean.
"""

import numpy as np
from solution import _check_lengths


def rmse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean(np.sqrt((y_true - y_pred) ** 2))

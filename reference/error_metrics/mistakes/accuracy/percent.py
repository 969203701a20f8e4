"""You return a percentage.

Accuracy is a share from 0 to 1, such as 0.89.
"""

import numpy as np
from solution import _check_lengths


def accuracy(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return 100 * np.mean(y_true == y_pred)

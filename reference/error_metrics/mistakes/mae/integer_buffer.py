"""Your errors are cut to whole numbers when y_true holds integers.

An array made with zeros_like or copy keeps the type of the original. Make it a float array.
"""

import numpy as np
from solution import _check_lengths


def mae(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    errors = np.zeros_like(y_true)
    for i in range(len(y_true)):
        errors[i] = abs(y_true[i] - y_pred[i])
    return errors.mean()

"""You count only the classes 0 and 1.

True positives plus true negatives covers two classes. Count every place where the labels are equal.
"""

import numpy as np
from solution import _check_lengths


def accuracy(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.mean((y_true == 1) & (y_pred == 1) | (y_true == 0) & (y_pred == 0))

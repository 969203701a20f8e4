"""The variance of the errors plus their squared mean, as a 0-d array."""

import numpy as np
from solution import _check_lengths


def mse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    errors = y_pred - y_true
    return np.array(errors.var() + errors.mean() ** 2)

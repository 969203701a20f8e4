"""You return the standard deviation of the errors.

That takes the mean error away first, so a model that is always 5 too high would look perfect.
"""

import numpy as np
from solution import _check_lengths


def rmse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.std(y_true - y_pred)

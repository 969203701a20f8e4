"""You round the result.

Return the share as it is, and round only when you print it.
"""

import numpy as np
from solution import _check_lengths


def accuracy(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return round(np.mean(y_true == y_pred), 2)

"""The L1 norm, stored in a float32 at the very end."""

import numpy as np
from solution import _check_lengths


def mae(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return np.float32(np.linalg.norm(y_pred - y_true, 1) / y_true.size)

"""You add a small number under the root.

Perfect predictions must give exactly 0, and the root of 0 is no trouble.
"""

import numpy as np
from solution import mse


def rmse(y_true, y_pred):
    return np.sqrt(mse(y_true, y_pred) + 1e-12)

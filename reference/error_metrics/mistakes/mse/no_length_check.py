"""You leave the lengths to NumPy.

NumPy stretches an array of one value to fit, and the mean of nothing is NaN. Raise ValueError yourself.
"""

import numpy as np


def mse(y_true, y_pred):
    return np.mean((y_true - y_pred) ** 2)

"""Predictions at integer points are cut to integers.

np.zeros_like(x) holds integers when x does. Use np.zeros(len(x)).
"""

import numpy as np


def predict(w, x):
    values = np.zeros_like(x)
    for row, value in enumerate(x):
        values[row] = np.polyval(w[::-1], value)
    return values

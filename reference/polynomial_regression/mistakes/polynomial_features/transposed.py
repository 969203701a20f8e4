"""Rows and columns are swapped.

There is a row for each example and a column for each power, so the shape is (n, degree + 1).
"""

import numpy as np


def polynomial_features(x, degree):
    return np.array([x**power for power in range(degree + 1)])

"""The column of ones is missing.

Start at x ** 0. That column is what the intercept w0 multiplies.
"""

import numpy as np


def polynomial_features(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)

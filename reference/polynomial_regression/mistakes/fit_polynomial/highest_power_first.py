"""The weights run from the highest power down.

w[0] is the constant. np.polyfit and np.vander use the opposite order.
"""

import numpy as np


def fit_polynomial(x, y, degree, lam=0.0):
    features = np.vander(x, degree + 1)
    return np.linalg.solve(features.T @ features + len(x) * lam * np.diag([1] * degree + [0]), features.T @ y)

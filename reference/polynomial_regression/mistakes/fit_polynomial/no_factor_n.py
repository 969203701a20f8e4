"""The penalty is too weak by a factor n.

Many books define E as a sum. Here it is a mean, so the system has n * lam where they have lam.
"""

import numpy as np
from solution import polynomial_features


def fit_polynomial(x, y, degree, lam=0.0):
    features = polynomial_features(x, degree)
    return np.linalg.solve(features.T @ features + lam * np.diag([0] + [1] * degree), features.T @ y)

"""The intercept is penalised too.

D is the identity matrix with its first entry set to 0.
"""

import numpy as np
from solution import polynomial_features


def fit_polynomial(x, y, degree, lam=0.0):
    features = polynomial_features(x, degree)
    return np.linalg.solve(features.T @ features + len(x) * lam * np.eye(degree + 1), features.T @ y)

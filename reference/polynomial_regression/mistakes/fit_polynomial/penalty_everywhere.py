"""The penalty is added to every entry of the matrix.

Adding a number to a matrix adds it everywhere. Multiply it by the diagonal matrix D first.
"""

import numpy as np
from solution import polynomial_features


def fit_polynomial(x, y, degree, lam=0.0):
    features = polynomial_features(x, degree)
    return np.linalg.solve(features.T @ features + len(x) * lam, features.T @ y)

"""Inverts the matrix, which is the least accurate of the sound ways."""

import numpy as np


def fit_polynomial(x, y, degree, lam=0.0):
    features = np.column_stack([x.astype(float) ** j for j in range(degree + 1)])
    system = features.T @ features / len(x)
    for j in range(1, degree + 1):
        system[j, j] += lam
    return list(np.linalg.inv(system) @ features.T @ y / len(x))

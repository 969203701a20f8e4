"""Least squares, with one made-up row for each penalised weight."""

import numpy as np


def fit_polynomial(x, y, degree, lam=0.0):
    extra = np.sqrt(len(x) * lam) * np.eye(degree + 1)[1:]
    rows = np.vstack([np.polynomial.polynomial.polyvander(x, degree), extra])
    return np.linalg.lstsq(rows, np.append(y, np.zeros(degree)), rcond=None)[0]

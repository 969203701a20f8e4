"""The squared length of one vector that holds the residuals and the weights."""

import numpy as np


def regularised_cost(w, x, y, lam):
    residuals = np.polynomial.Polynomial(w)(x) - y
    return np.linalg.norm(np.append(residuals / np.sqrt(len(x)), np.sqrt(lam) * w[1:])) ** 2

"""Squared lengths of the residuals and of the weights."""

import numpy as np


def network_cost(w0, w, v, b, x, y, lam):
    residuals = y - w0 - np.einsum("j,ji->i", w, np.tanh(v[:, None] * x + b[:, None]))
    return np.linalg.norm(residuals) ** 2 / len(x) + lam * np.linalg.norm([w, v]) ** 2

"""Nudges each parameter by an imaginary step, which loses nothing to rounding."""

import numpy as np


def network_gradient(w0, w, v, b, x, y, lam):
    def cost(flat):
        w, v, b = flat[1:].reshape(3, -1)
        residuals = flat[0] + np.tanh(np.outer(x, v) + b) @ w - y
        return np.mean(residuals**2) + lam * np.sum(w**2 + v**2)

    flat = np.hstack([w0, w, v, b])
    slopes = np.array([cost(flat + 1e-20j * nudge).imag * 1e20 for nudge in np.eye(len(flat))])
    return slopes[0], *slopes[1:].reshape(3, -1)

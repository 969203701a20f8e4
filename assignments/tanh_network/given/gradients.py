"""Checks a gradient that you derived against one that is measured."""

import numpy as np


def numerical_gradient(f, at, h=1e-5):
    """Return the gradient of the number f(array) at the array `at`, by central differences.

    numerical_gradient(lambda a: np.sum(a**2), np.array([1.0, 3.0]))  # close to [2, 6]
    """
    at = np.asarray(at, dtype=float)
    slopes = np.zeros(at.shape)
    for index in np.ndindex(at.shape):
        nudge = np.zeros(at.shape)
        nudge[index] = h
        slopes[index] = (f(at + nudge) - f(at - nudge)) / (2 * h)
    return slopes

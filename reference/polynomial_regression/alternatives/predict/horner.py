"""Horner's rule."""

import numpy as np


def predict(w, x):
    values = np.zeros(len(x))
    for weight in reversed(w):
        values = values * x + weight
    return values

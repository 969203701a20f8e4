"""Takes the ends of the sorted columns, as a float array."""

import numpy as np


def most_specific(X, y):
    if 1 not in y:
        raise ValueError("no positive example")
    return np.sort(X[np.flatnonzero(y)], axis=0)[[0, -1]].T.ravel().astype(float)

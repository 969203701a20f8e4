"""A car is inside when clipping it to the rectangle leaves it in place. The labels are floats."""

import numpy as np


def classify(rectangle, X):
    return 1.0 * (np.clip(X, rectangle[::2], rectangle[1::2]) == X).all(axis=1)

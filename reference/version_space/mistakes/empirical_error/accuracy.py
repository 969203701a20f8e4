"""This is the accuracy.

The error is the share of rows where the prediction differs from the label.
"""

import numpy as np
from solution import classify


def empirical_error(rectangle, X, y):
    return np.mean(classify(rectangle, X) == y)

"""Errors of opposite kinds cancel.

A false positive (+1) and a false negative (-1) are two errors. Compare each row before you add up.
"""

import numpy as np
from solution import classify


def empirical_error(rectangle, X, y):
    return abs(np.mean(classify(rectangle, X) - y))

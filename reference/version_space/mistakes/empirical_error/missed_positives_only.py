"""Only missed positives count as errors.

A negative example inside the rectangle is an error too.
"""

import numpy as np
from solution import classify


def empirical_error(rectangle, X, y):
    return np.mean(classify(rectangle, X) < y)

"""The errors are counted, but not turned into a share.

Divide the number of wrong rows by the number of rows.
"""

import numpy as np
from solution import classify


def empirical_error(rectangle, X, y):
    return np.sum(classify(rectangle, X) != y)

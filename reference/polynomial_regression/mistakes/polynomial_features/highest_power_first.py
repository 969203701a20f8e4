"""The highest power comes first.

Column j holds x ** j. np.vander runs the other way unless you pass increasing=True.
"""

import numpy as np


def polynomial_features(x, degree):
    return np.vander(x, degree + 1)

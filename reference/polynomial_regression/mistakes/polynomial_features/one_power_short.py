"""The highest power is missing.

Degree d has d + 1 columns, and range(degree) stops one short.
"""

import numpy as np


def polynomial_features(x, degree):
    return x[:, None] ** np.arange(degree)

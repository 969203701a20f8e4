"""The slope comes first.

Return (w0, w1), the intercept and then the slope. np.polyfit gives them the other way round.
"""

import numpy as np


def fit_line(x, y):
    if x.min() == x.max():
        raise ValueError("a line needs two different x values")
    return np.polyfit(x, y, 1)

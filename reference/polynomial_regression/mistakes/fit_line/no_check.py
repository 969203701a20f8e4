"""Points above one another give no ValueError.

When all of x is one value the slope is 0 / 0, and NumPy returns NaN without raising. Check for it first.
"""

import numpy as np


def fit_line(x, y):
    slope = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() - slope * x.mean(), slope

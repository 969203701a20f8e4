"""Labels are compared with the mean of all labels.

That counts the changes of f as noise. Compare each label with the mean of its own group.
"""

import numpy as np


def irreducible_error(x, y):
    if len(set(x)) == len(x):
        raise ValueError("no x value repeats")
    return np.sum((y - y.mean()) ** 2) / (len(x) - len(set(x)))

"""Small groups count as much as large ones.

Do not average the groups' variances. Add up the squares of all groups, and divide once.
"""

import numpy as np


def irreducible_error(x, y):
    if len(set(x)) == len(x):
        raise ValueError("no x value repeats")
    groups = [y[x == value] for value in np.unique(x)]
    return np.mean([group.var(ddof=1) for group in groups if len(group) > 1])

"""The sum is divided by the number of examples.

Each group's mean uses up one example, so divide by the examples minus the groups.
"""

import numpy as np


def irreducible_error(x, y):
    if len(set(x)) == len(x):
        raise ValueError("no x value repeats")
    return np.mean([(label - y[x == value].mean()) ** 2 for value, label in zip(x, y, strict=True)])

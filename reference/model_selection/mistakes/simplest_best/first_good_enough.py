"""The first candidate that is good enough is taken.

The candidates come in no special order: compare their complexities.
"""

import numpy as np


def simplest_best(errors, complexities, tolerance):
    return np.flatnonzero(errors <= errors.min() + tolerance)[0]

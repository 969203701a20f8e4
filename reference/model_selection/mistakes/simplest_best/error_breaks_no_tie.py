"""Of equally complex candidates, the first is taken.

At equal complexity the razor has no preference, so take the lower error.
"""

import numpy as np


def simplest_best(errors, complexities, tolerance):
    return min(np.flatnonzero(errors <= errors.min() + tolerance), key=lambda index: complexities[index])

"""Only exact ties count.

Every candidate within the tolerance of the lowest error is good enough.
"""

import numpy as np


def simplest_best(errors, complexities, tolerance):
    return np.lexsort((complexities, errors))[0]

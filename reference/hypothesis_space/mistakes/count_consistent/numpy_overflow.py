"""Your count overflows a NumPy integer.

One NumPy integer in a power makes the result 64 bits long. Convert the exponent with int() first.
"""

import numpy as np


def count_consistent(X, y):
    rows = len(set(map(tuple, X)))
    if rows < len(set(map(tuple, np.c_[X, y]))):
        return 0
    return 2 ** np.int64(2 ** X.shape[1] - rows)

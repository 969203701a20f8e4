"""Some of your row numbers are floats.

NumPy takes an empty list for an array of floats, and joining it to integers makes them floats too. Those
cannot index X.
"""

import numpy as np


def leave_one_out(n):
    rows = list(range(n))
    return [(np.concatenate([rows[:i], rows[i + 1 :]]), [i]) for i in rows]

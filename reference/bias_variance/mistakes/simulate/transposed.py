"""Rows and columns are swapped.

The table has a row for each trial and a column for each test point.
"""

import numpy as np


def simulate(draw, fit, x_test, trials):
    return np.column_stack([fit(*draw())(x_test) for _ in range(trials)])

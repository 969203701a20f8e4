"""The powers start at 1.

w[0] multiplies x ** 0, which is 1.
"""

import numpy as np


def predict(w, x):
    return x[:, None] ** np.arange(1, len(w) + 1) @ w

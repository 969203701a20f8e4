"""The penalty is the length of w, not its square.

np.linalg.norm takes a square root. C is the plain sum of the squared weights.
"""

import numpy as np
from solution import predict


def regularised_cost(w, x, y, lam):
    return np.mean((predict(w, x) - y) ** 2) + lam * np.linalg.norm(w[1:])

"""The intercept is penalised too.

The penalty starts at w[1]. Lifting the whole curve makes it no more complex.
"""

import numpy as np
from solution import predict


def regularised_cost(w, x, y, lam):
    return np.mean((predict(w, x) - y) ** 2) + lam * np.sum(w**2)

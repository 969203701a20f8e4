"""The squared errors are added up, not averaged.

E is the mean squared error: divide the sum by n.
"""

import numpy as np
from solution import predict


def regularised_cost(w, x, y, lam):
    return np.sum((predict(w, x) - y) ** 2) + lam * np.sum(w[1:] ** 2)

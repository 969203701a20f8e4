"""The squared errors are added up, not averaged.

E is the mean squared error: divide the sum by n.
"""

import numpy as np
from solution import network_forward


def network_cost(w0, w, v, b, x, y, lam):
    return np.sum((network_forward(w0, w, v, b, x) - y) ** 2) + lam * (w @ w + v @ v)

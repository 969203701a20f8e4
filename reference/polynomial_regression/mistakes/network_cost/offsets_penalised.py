"""The offsets are penalised too.

Weight decay covers w and v, but neither w0 nor b.
"""

import numpy as np
from solution import network_forward


def network_cost(w0, w, v, b, x, y, lam):
    return np.mean((network_forward(w0, w, v, b, x) - y) ** 2) + lam * np.sum(np.hstack([w0, w, v, b]) ** 2)

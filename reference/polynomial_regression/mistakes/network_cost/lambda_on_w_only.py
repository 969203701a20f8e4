"""lam multiplies only the squares of w.

Put brackets round the whole penalty: lam * (squares of w + squares of v).
"""

import numpy as np
from solution import network_forward


def network_cost(w0, w, v, b, x, y, lam):
    return np.mean((network_forward(w0, w, v, b, x) - y) ** 2) + lam * w @ w + v @ v

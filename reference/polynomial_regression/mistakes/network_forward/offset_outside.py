"""b is added after the tanh.

The offset belongs to the unit's input: tanh(v[j] * x + b[j]).
"""

import numpy as np


def network_forward(w0, w, v, b, x):
    return w0 + (np.tanh(np.outer(x, v)) + b) @ w

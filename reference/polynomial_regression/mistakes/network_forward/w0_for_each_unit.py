"""w0 is added once for each unit.

w0 stands outside the sum: add it once.
"""

import numpy as np


def network_forward(w0, w, v, b, x):
    return np.sum(w0 + w * np.tanh(np.outer(x, v) + b), axis=1)

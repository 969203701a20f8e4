"""The error's part of the gradient is half as large as it should be.

The derivative of a square brings a factor 2, and this cost has no 1/2 to cancel it.
"""

import numpy as np
from solution import _hidden


def network_gradient(w0, w, v, b, x, y, lam):
    hidden = _hidden(v, b, x)
    d_output = (w0 + hidden @ w - y) / len(x)
    d_input = np.outer(d_output, w) * (1 - hidden**2)
    return d_output.sum(), d_output @ hidden + 2 * lam * w, x @ d_input + 2 * lam * v, d_input.sum(axis=0)

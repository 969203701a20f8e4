"""The penalty is missing from the gradient.

The derivative of lam * w[j] ** 2 is 2 * lam * w[j], and likewise for v.
"""

import numpy as np
from solution import _hidden


def network_gradient(w0, w, v, b, x, y, lam):
    hidden = _hidden(v, b, x)
    d_output = 2 * (w0 + hidden @ w - y) / len(x)
    d_input = np.outer(d_output, w) * (1 - hidden**2)
    return d_output.sum(), d_output @ hidden, x @ d_input, d_input.sum(axis=0)

"""tanh is applied twice in its derivative.

If h is already the unit's output, the derivative is 1 - h ** 2, not 1 - tanh(h) ** 2.
"""

import numpy as np
from solution import _hidden


def network_gradient(w0, w, v, b, x, y, lam):
    hidden = _hidden(v, b, x)
    d_output = 2 * (w0 + hidden @ w - y) / len(x)
    d_input = np.outer(d_output, w) * (1 - np.tanh(hidden) ** 2)
    return d_output.sum(), d_output @ hidden + 2 * lam * w, x @ d_input + 2 * lam * v, d_input.sum(axis=0)

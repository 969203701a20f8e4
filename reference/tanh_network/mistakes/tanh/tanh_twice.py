"""tanh is applied twice in its derivative.

If the cache holds the output, the derivative is 1 - cache ** 2, not 1 - tanh(cache) ** 2.
"""

import numpy as np


def tanh_backward(d_out, cache):
    return d_out * (1 - np.tanh(cache) ** 2)

"""The derivative squares the input.

It is 1 - tanh(A) ** 2, not 1 - A ** 2. Cache the output.
"""

import numpy as np


def tanh_forward(A):
    return np.tanh(A), A

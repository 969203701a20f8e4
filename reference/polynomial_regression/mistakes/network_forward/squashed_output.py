"""The output goes through a tanh too.

Only the hidden units do. In regression the output is linear, so that it can reach any value.
"""

import numpy as np


def network_forward(w0, w, v, b, x):
    return np.tanh(w0 + np.tanh(np.outer(x, v) + b) @ w)

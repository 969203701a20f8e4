"""A tanh made from exp overflows.

exp(800) is infinite in floating point, and infinity over infinity is NaN. Use np.tanh.
"""

import numpy as np


def network_forward(w0, w, v, b, x):
    inputs = np.outer(x, v) + b
    return w0 + (np.exp(inputs) - np.exp(-inputs)) / (np.exp(inputs) + np.exp(-inputs)) @ w

"""Back-propagates one example at a time."""

import math

import numpy as np


def network_gradient(w0, w, v, b, x, y, lam):
    d_w0, d_w, d_v, d_b = 0.0, 2 * lam * w, 2 * lam * v, [0.0] * len(b)
    for value, label in zip(x, y, strict=True):
        inputs = v * value + b
        blame = 2 * (w0 + sum(w * np.tanh(inputs)) - label) / len(x)
        d_w0 += blame
        for j, entering in enumerate(inputs):
            d_w[j] += blame * math.tanh(entering)
            slope = (1 - math.tanh(entering)) * (1 + math.tanh(entering))
            d_b[j] += blame * w[j] * slope
            d_v[j] += blame * w[j] * slope * value
    return [d_w0, d_w, d_v, d_b]

"""You find the probability first, and then its logarithm.

When the network is sure and wrong, p rounds to 0. Use ln p = shifted score - ln(sum of exp(shifted scores)).
"""

import numpy as np


def cross_entropy(scores, y):
    p = np.exp(scores - scores.max(axis=1, keepdims=True))
    p /= p.sum(axis=1, keepdims=True)
    return -np.log(p[np.arange(len(y)), y]).mean(), (p - np.eye(p.shape[1])[y]) / len(y)

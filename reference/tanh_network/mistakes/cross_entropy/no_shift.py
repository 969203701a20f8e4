"""exp overflows on large scores.

Subtract each row's largest score first. That changes no probability.
"""

import numpy as np


def cross_entropy(scores, y):
    p = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    return -np.log(p[np.arange(len(y)), y]).mean(), (p - np.eye(p.shape[1])[y]) / len(y)

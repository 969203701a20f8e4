"""Every repeat uses the same shuffle.

A generator made from the seed inside the loop starts over each time. Make it once, before the loop.
"""

import numpy as np
from solution import _score


def repeated_kfold(fit, loss, X, y, k, repeats, seed):
    orders = [np.random.default_rng(seed).permutation(len(y)) for _ in range(repeats)]
    return np.mean([_score(fit, loss, X, y, order, k) for order in orders])

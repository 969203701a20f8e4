"""The repeats are added up, not averaged.

Divide the total by repeats * k, not by k alone.
"""

import numpy as np
from solution import _score


def repeated_kfold(fit, loss, X, y, k, repeats, seed):
    rng = np.random.default_rng(seed)
    return sum(_score(fit, loss, X, y, rng.permutation(len(y)), k) for _ in range(repeats))

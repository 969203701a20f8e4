"""X is shuffled, but y is not.

Shuffle the row numbers, and index both X and y with them.
"""

import numpy as np
from solution import _score


def repeated_kfold(fit, loss, X, y, k, repeats, seed):
    rng = np.random.default_rng(seed)
    return np.mean([_score(fit, loss, rng.permutation(X), y, np.arange(len(y)), k) for _ in range(repeats)])

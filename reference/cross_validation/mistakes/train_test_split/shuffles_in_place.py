"""You shuffle the caller's own arrays.

shuffle changes its argument. Shuffle the row numbers instead, and index with them.
"""

import numpy as np


def train_test_split(X, y, n_test, seed):
    np.random.default_rng(seed).shuffle(X)
    np.random.default_rng(seed).shuffle(y)
    return X[n_test:], X[:n_test], y[n_test:], y[:n_test]

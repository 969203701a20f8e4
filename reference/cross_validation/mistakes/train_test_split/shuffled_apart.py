"""You shuffle X and y separately.

Rows then lose their labels. Shuffle the row numbers once, and use them for both.
"""

import numpy as np


def train_test_split(X, y, n_test, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.permutation(X), rng.permutation(y)
    return X[n_test:], X[:n_test], y[n_test:], y[:n_test]

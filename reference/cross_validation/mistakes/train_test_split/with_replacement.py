"""You may draw the same test row twice.

Draw without replacement, or take the start of a permutation.
"""

import numpy as np


def train_test_split(X, y, n_test, seed):
    test = np.random.default_rng(seed).choice(len(y), n_test)
    return np.delete(X, test, axis=0), X[test], np.delete(y, test), y[test]

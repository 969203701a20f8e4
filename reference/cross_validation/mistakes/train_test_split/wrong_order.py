"""You return X_train, y_train, X_test, y_test.

Both parts of X come first, and then both parts of y.
"""

import numpy as np
from solution import _row_order


def train_test_split(X, y, n_test, seed):
    test, train = np.split(_row_order(len(y), seed), [n_test])
    return X[train], y[train], X[test], y[test]

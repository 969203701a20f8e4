import numpy as np


def kfold_indices(n, k, seed=None):
    """Return k splits of the rows 0 to n - 1, each a pair (train, validation) of integer sequences.

    Each row is in just one validation part, train is all the rest, and the validation parts' sizes differ
    by at most 1. Without a seed the parts are consecutive blocks, in order. With an integer seed, 0
    included, the rows are shuffled first: the same seed gives the same splits, and other seeds give others.
    Raise ValueError unless 2 <= k <= n.
    """
    _check_folds(n, k)
    return _splits(n, np.array_split(_row_order(n, seed), k))


def leave_one_out(n):
    """Return the n splits (train, validation) that hold out one row each, in any order, for n >= 2.

    Both parts of a split are sequences of integer row numbers.
    """
    return _splits(n, [[row] for row in range(n)])


def train_test_split(X, y, n_test, seed):
    """Return (X_train, X_test, y_train, y_test), with n_test test rows drawn at random by the seed.

    X has shape (n, p), y has shape (n,), and 1 <= n_test < n. Every row is on just one side, and keeps its
    label. The same seed, 0 included, gives the same split, and other seeds give others.
    """
    test, train = np.split(_row_order(len(y), seed), [n_test])
    return X[train], X[test], y[train], y[test]


def cross_validate(fit, loss, X, y, k):
    """Return the plain mean of the k folds' losses, over folds that kfold_indices(len(y), k) may give.

    fit(X_train, y_train) returns a function predict(X). loss(y_true, y_pred) returns a number, and need not
    be symmetric. No validation row may reach that fold's fit.
    """
    losses = []
    for train, validation in kfold_indices(len(y), k):
        predict = fit(X[train], y[train])
        losses.append(loss(y[validation], predict(X[validation])))
    return float(np.mean(losses))


def _check_folds(n, k):
    if not 2 <= k <= n:
        raise ValueError("k must be at least 2 and at most n")


def _row_order(n, seed):
    return np.arange(n) if seed is None else np.random.default_rng(seed).permutation(n)


def _splits(n, parts):
    return [(np.delete(np.arange(n), part), part) for part in parts]

"""Deals the shuffled rows out in turn, with a new seed for each repeat."""

import random


def repeated_kfold(fit, loss, X, y, k, repeats, seed):
    total = 0.0
    for repeat in range(repeats):
        rows = list(range(len(y)))
        random.Random(seed + repeat).shuffle(rows)
        for fold in (rows[start::k] for start in range(k)):
            train = [row for row in rows if row not in fold]
            total += loss(y[fold], fit(X[train], y[train])(X[fold])) / (k * repeats)
    return total

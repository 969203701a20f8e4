"""A set of frozensets, from the columns that all the positives share."""

from itertools import compress, product

import numpy as np


def consistent_conjunctions(X, y):
    shared = np.flatnonzero(X[y == 1].all(axis=0))
    negatives = [set(np.flatnonzero(row)) for row in X[y == 0]]
    rules = {frozenset(compress(shared, mask)) for mask in product((0, 1), repeat=len(shared))}
    return {rule for rule in rules if not any(rule <= row for row in negatives)}

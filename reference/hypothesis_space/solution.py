from itertools import combinations

import numpy as np


def count_functions(n):
    """Return the exact number of Boolean functions of n inputs, for 0 <= n <= 10."""
    return 2 ** (2**n)


def count_consistent(X, y):
    """Return the exact number of Boolean functions that agree with every example.

    X is an integer array of 0s and 1s, with 0 to 40 rows and 1 to 8 columns, and y holds each row's
    label, 0 or 1. Rows may repeat, with the same label or with the opposite one.
    """
    seen = {}
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        if seen.setdefault(tuple(row), label) != label:
            return 0
    return 2 ** (2 ** X.shape[1] - len(seen))


def first_counterexample(rule, X, y):
    """Return the number of the first row that a conjunction gets wrong, or None if there is none.

    The rule is a tuple of column numbers. It predicts 1 just where all those columns are 1, so the empty
    rule always predicts 1. Rows and columns count from 0. X and y are as in count_consistent.
    """
    wrong = np.flatnonzero(X[:, list(rule)].all(axis=1) != y)
    return int(wrong[0]) if len(wrong) else None


def consistent_conjunctions(X, y):
    """Return every conjunction that has no counterexample, each once, as a tuple of column numbers.

    The empty conjunction is a candidate too. Order is free, both of the conjunctions and inside each.
    X and y are as in count_consistent.
    """
    return [rule for rule in _subsets(X) if _fits(len(rule), rule, X, y)]


def consistent_m_of_n(X, y):
    """Return every pair (m, columns) whose rule has no counterexample, each once.

    The rule predicts 1 just where at least m of the columns are 1, and 1 <= m <= len(columns).
    Order is free, both of the pairs and inside columns. X and y are as in count_consistent.
    """
    return [rule for rule in _m_of_n_rules(X) if _fits(*rule, X, y)]


def _subsets(X):
    columns = range(X.shape[1])
    return [subset for size in range(len(columns) + 1) for subset in combinations(columns, size)]


def _m_of_n_rules(X):
    return [(m + 1, columns) for columns in _subsets(X) for m in range(len(columns))]


def _fits(m, columns, X, y):
    return ((X[:, list(columns)].sum(axis=1) >= m) == y).all()

"""Your rules ask for exactly m columns.

The rule is "at least m": more than m predicts 1 as well.
"""

from solution import _m_of_n_rules


def consistent_m_of_n(X, y):
    return [(m, c) for m, c in _m_of_n_rules(X) if ((X[:, list(c)].sum(axis=1) == m) == y).all()]

"""You keep only one m for each set of columns.

Several values of m may fit the same columns, and each is a rule of its own.
"""

from solution import _fits, _m_of_n_rules


def consistent_m_of_n(X, y):
    smallest = {c: m for m, c in reversed(_m_of_n_rules(X)) if _fits(m, c, X, y)}
    return [(m, c) for c, m in smallest.items()]

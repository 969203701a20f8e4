"""Your m never reaches the number of chosen columns.

range(1, len(columns)) stops one short. "At least 2 of these 2" is a rule too.
"""

from solution import _fits, _m_of_n_rules


def consistent_m_of_n(X, y):
    return [(m, c) for m, c in _m_of_n_rules(X) if m < len(c) and _fits(m, c, X, y)]

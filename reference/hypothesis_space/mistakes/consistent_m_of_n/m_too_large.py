"""Your m can exceed the number of chosen columns.

"At least 3 of these 2" is not a rule. Let m run to len(columns), not to the width of X.
"""

from solution import _fits, _subsets


def consistent_m_of_n(X, y):
    return [(m, c) for c in _subsets(X)[1:] for m in range(1, X.shape[1] + 1) if _fits(m, c, X, y)]

"""You allow m to be 0.

Start m at 1.
"""

from solution import _fits, _subsets


def consistent_m_of_n(X, y):
    return [(m, c) for c in _subsets(X)[1:] for m in range(len(c) + 1) if _fits(m, c, X, y)]

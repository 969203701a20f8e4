"""You leave out the conjunction of all the columns.

range(n) stops at n - 1, but a conjunction may use all n columns.
"""

from solution import _fits, _subsets


def consistent_conjunctions(X, y):
    return [rule for rule in _subsets(X)[:-1] if _fits(len(rule), rule, X, y)]

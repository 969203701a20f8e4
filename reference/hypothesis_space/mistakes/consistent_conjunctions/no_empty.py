"""You leave out the empty conjunction.

It always predicts 1, so it fits whenever no label is 0. Start the sizes at 0.
"""

from solution import _fits, _subsets


def consistent_conjunctions(X, y):
    return [rule for rule in _subsets(X)[1:] if _fits(len(rule), rule, X, y)]

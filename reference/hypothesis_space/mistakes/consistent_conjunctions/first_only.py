"""You stop at the first conjunction that fits.

Several may fit the same data. Collect them all.
"""

from solution import _fits, _subsets


def consistent_conjunctions(X, y):
    return [rule for rule in _subsets(X) if _fits(len(rule), rule, X, y)][:1]

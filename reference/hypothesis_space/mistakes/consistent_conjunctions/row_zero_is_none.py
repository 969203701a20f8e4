"""You keep conjunctions whose first counterexample is row 0.

`not 0` is true, just like `not None`. Test with `is None`.
"""

from solution import _subsets, first_counterexample


def consistent_conjunctions(X, y):
    return [rule for rule in _subsets(X) if not first_counterexample(rule, X, y)]

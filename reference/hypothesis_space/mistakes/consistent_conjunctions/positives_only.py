"""You check only the rows labelled 1.

A conjunction must also predict 0 on every row labelled 0.
"""

from solution import _subsets


def consistent_conjunctions(X, y):
    return [rule for rule in _subsets(X) if X[y == 1][:, list(rule)].all()]

"""You number the rows from 1.

The lecture does, but here rows count from 0.
"""


def first_counterexample(rule, X, y):
    return next((i + 1 for i, row in enumerate(X) if all(row[c] for c in rule) != y[i]), None)

"""You return -1 when the rule fits.

Return None: in Python, -1 is the last row.
"""


def first_counterexample(rule, X, y):
    return next((i for i, row in enumerate(X) if all(row[c] for c in rule) != y[i]), -1)

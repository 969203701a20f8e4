"""You return the last counterexample.

Stop at the first row that the rule gets wrong.
"""


def first_counterexample(rule, X, y):
    return max((i for i, row in enumerate(X) if all(row[c] for c in rule) != y[i]), default=None)

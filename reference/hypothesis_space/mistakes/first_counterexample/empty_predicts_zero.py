"""Your empty conjunction predicts 0.

It has no condition that could fail, so it always predicts 1.
"""


def first_counterexample(rule, X, y):
    predictions = [len(rule) > 0 and all(row[c] for c in rule) for row in X]
    return next((i for i in range(len(y)) if predictions[i] != y[i]), None)

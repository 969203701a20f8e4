"""You look only at rows where the rule predicts 1.

Predicting 0 for a row labelled 1 is a mistake too.
"""


def first_counterexample(rule, X, y):
    return next((i for i, row in enumerate(X) if all(row[c] for c in rule) and not y[i]), None)

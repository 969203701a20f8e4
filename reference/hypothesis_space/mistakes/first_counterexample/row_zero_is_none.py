"""You confuse row 0 with having no counterexample.

0 is false in Python, and argmax gives 0 when nothing is true. Ask separately whether any row is wrong.
"""


def first_counterexample(rule, X, y):
    return next((i for i, row in enumerate(X) if all(row[c] for c in rule) != y[i]), None) or None

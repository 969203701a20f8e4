"""The four numbers are in the wrong order.

A rectangle is (p1, p2, e1, e2): both prices come first, then both powers.
"""


def most_specific(X, y):
    return *X[y == 1].min(axis=0), *X[y == 1].max(axis=0)

"""Membership of two ranges, row by row, from a generator."""


def classify(rectangle, X):
    p1, p2, e1, e2 = rectangle
    for price, power in X.tolist():
        yield 1 if price in range(p1, p2 + 1) and power in range(e1, e2 + 1) else 0

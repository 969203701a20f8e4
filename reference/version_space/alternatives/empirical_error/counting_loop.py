"""Counts the wrong rows in a loop, and returns an exact fraction."""

from fractions import Fraction


def empirical_error(rectangle, X, y):
    p1, p2, e1, e2 = rectangle
    wrong = 0
    for (price, power), label in zip(X, y, strict=True):
        if (p1 <= price <= p2 and e1 <= power <= e2) != label:
            wrong += 1
    return Fraction(wrong, len(y))

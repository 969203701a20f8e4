"""Sides stop at cars that are not in their way.

A negative example stops the price range only if its power is within the rectangle's power range, and the
other way round.
"""

from solution import in_version_space, most_specific


def most_general(X, y, bounds):
    p1, p2, e1, e2 = specific = most_specific(X, y)
    if not in_version_space(specific, X, y):
        return None
    price, power = X[y == 0].T
    return (
        max([bounds[0], *(price[price < p1] + 1)]),
        min([bounds[1], *(price[price > p2] - 1)]),
        max([bounds[2], *(power[power < e1] + 1)]),
        min([bounds[3], *(power[power > e2] - 1)]),
    )

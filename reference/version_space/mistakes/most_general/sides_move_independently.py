"""All four sides are moved out from S at once.

A car beyond a corner of S blocks no side of S, but it is inside once two sides have moved. Move one side,
then look for obstacles again with the larger rectangle.
"""

from solution import _between, _widen, in_version_space, most_specific


def most_general(X, y, bounds):
    p1, p2, e1, e2 = specific = most_specific(X, y)
    if not in_version_space(specific, X, y):
        return None
    price, power = X[y == 0].T
    prices = _widen(p1, price[_between(power, e1, e2)], *bounds[:2])
    return prices + _widen(e1, power[_between(price, p1, p2)], *bounds[2:])

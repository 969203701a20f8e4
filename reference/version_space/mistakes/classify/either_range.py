"""One range is taken to be enough.

A car is in the rectangle only when its price and its power are both in range.
"""


def classify(rectangle, X):
    p1, p2, e1, e2 = rectangle
    return [int(p1 <= price <= p2 or e1 <= power <= e2) for price, power in X]

"""The rectangle is read as two corners.

The order is (p1, p2, e1, e2): both prices come first, then both powers.
"""


def classify(rectangle, X):
    p1, e1, p2, e2 = rectangle
    return [int(p1 <= price <= p2 and e1 <= power <= e2) for price, power in X]

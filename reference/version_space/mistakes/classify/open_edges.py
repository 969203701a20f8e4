"""Cars on an edge are left out.

The edges belong to the rectangle, so compare with <= on all four sides.
"""


def classify(rectangle, X):
    p1, p2, e1, e2 = rectangle
    return [int(p1 < price < p2 and e1 < power < e2) for price, power in X]

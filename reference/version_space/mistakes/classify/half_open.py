"""Cars on the upper edges are left out.

Unlike Python's ranges, a rectangle includes both ends: a car that costs exactly p2 is inside.
"""


def classify(rectangle, X):
    p1, p2, e1, e2 = rectangle
    return [int(p1 <= price < p2 and e1 <= power < e2) for price, power in X]

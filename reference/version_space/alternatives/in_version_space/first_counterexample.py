"""Stops at the first row that the rectangle gets wrong."""


def in_version_space(rectangle, X, y):
    p1, p2, e1, e2 = rectangle
    for (price, power), label in zip(X.tolist(), y.tolist(), strict=True):
        outside = price < p1 or price > p2 or power < e1 or power > e2
        if outside == bool(label):
            return False
    return True

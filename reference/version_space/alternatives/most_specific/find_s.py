"""Find-S: starts with nothing, and stretches to cover each positive example."""

import math


def most_specific(X, y):
    p1, p2, e1, e2 = math.inf, -math.inf, math.inf, -math.inf
    for (price, power), label in zip(X, y, strict=True):
        if label:
            p1, p2, e1, e2 = min(p1, price), max(p2, price), min(e1, power), max(e2, power)
    if p1 > p2:
        raise ValueError("no positive example")
    return [p1, p2, e1, e2]

"""The labels are True and False.

The right cars are inside, but labels are the numbers 1 and 0. Convert with .astype(int) or int(...).
"""


def classify(rectangle, X):
    p1, p2, e1, e2 = rectangle
    return [p1 <= price <= p2 and e1 <= power <= e2 for price, power in X]

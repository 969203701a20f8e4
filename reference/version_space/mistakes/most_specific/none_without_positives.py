"""With no positive example, None is returned.

S is undefined then, and the caller must be told: raise ValueError.
"""


def most_specific(X, y):
    if not y.any():
        return None
    price, power = X[y == 1].T
    return price.min(), price.max(), power.min(), power.max()

"""The rectangle is drawn round all the cars.

Only the positive examples shape S. Select the rows where y is 1 first.
"""


def most_specific(X, y):
    if not y.any():
        raise ValueError("no positive example")
    price, power = X.T
    return price.min(), price.max(), power.min(), power.max()

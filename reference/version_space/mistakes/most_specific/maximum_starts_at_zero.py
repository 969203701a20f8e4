"""The search for the maximum starts at 0.

When all coordinates are negative, 0 is larger than any of them. Start from the first positive example.
"""


def most_specific(X, y):
    price, power = X[y == 1].T
    return price.min(), price.max(initial=0), power.min(), power.max(initial=0)

"""Version spaces: learning the family car."""

import numpy as np


def classify(rectangle, X):
    """Return the number 1 for each row (price, power) of X in the rectangle, and 0 for each other row.

    A rectangle is (p1, p2, e1, e2): prices from p1 to p2 and powers from e1 to e2, edges included.
    """
    p1, p2, e1, e2 = rectangle
    price, power = X.T
    return (_between(price, p1, p2) & _between(power, e1, e2)).astype(int)


def empirical_error(rectangle, X, y):
    """Return the share of the rows, from 0 to 1, whose label in y (0 or 1) the rectangle gets wrong."""
    return np.mean(classify(rectangle, X) != y)


def in_version_space(rectangle, X, y):
    """Return True if the rectangle holds every positive row and no negative one, else False."""
    return np.array_equal(classify(rectangle, X), y)


def most_specific(X, y):
    """Return the smallest rectangle (p1, p2, e1, e2) that holds every positive row.

    It may hold negative rows too. Raise ValueError if no row is positive.
    """
    price, power = X[y == 1].T
    # With no positive row, NumPy's `min` raises the ValueError.
    return price.min(), price.max(), power.min(), power.max()


def most_general(X, y, bounds):
    """Return any consistent rectangle of whole numbers, within the rectangle `bounds`, that cannot grow.

    Moving any one side out by 1 must take in a negative row or leave `bounds`. Return None if no rectangle
    is consistent. All rows lie within `bounds`, and at least one is positive.
    """
    p1, p2, e1, e2 = specific = most_specific(X, y)
    if not in_version_space(specific, X, y):
        return None
    price, power = X[y == 0].T
    p1, p2 = _widen(p1, price[_between(power, e1, e2)], *bounds[:2])
    e1, e2 = _widen(e1, power[_between(price, p1, p2)], *bounds[2:])
    return p1, p2, e1, e2


def one_vs_rest(labels, k):
    """Return k sequences of numbers: sequence c has 1 where the label is c, and 0 elsewhere.

    `labels` is an integer array of classes from 0 to k - 1. A class may have no examples.
    """
    return [(labels == c).astype(int) for c in range(k)]


def _between(values, low, high):
    return (low <= values) & (values <= high)


def _widen(start, obstacles, floor, ceiling):
    """The longest range around `start` that holds no obstacle."""
    below = obstacles < start
    return max([floor, *(obstacles[below] + 1)]), min([ceiling, *(obstacles[~below] - 1)])

"""A rectangle is consistent when its error is 0."""

from solution import empirical_error


def in_version_space(rectangle, X, y):
    return empirical_error(rectangle, X, y) == 0

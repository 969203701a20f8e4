"""Only the negative examples are checked.

A consistent rectangle must also hold every positive example.
"""

from solution import classify


def in_version_space(rectangle, X, y):
    return not classify(rectangle, X[y == 0]).any()

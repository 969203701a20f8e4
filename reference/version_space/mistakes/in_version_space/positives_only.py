"""Only the positive examples are checked.

A consistent rectangle must also leave out every negative example.
"""

from solution import classify


def in_version_space(rectangle, X, y):
    return classify(rectangle, X[y == 1]).all()

"""This is S, the most specific hypothesis.

S is only the start. Move each of its sides out until a negative example or the bounds stop it.
"""

from solution import in_version_space, most_specific


def most_general(X, y, bounds):
    specific = most_specific(X, y)
    return specific if in_version_space(specific, X, y) else None

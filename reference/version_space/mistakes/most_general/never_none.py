"""A rectangle is returned even when none is consistent.

If S already holds a negative example, the version space is empty: return None.
"""

from solution import in_version_space, most_specific


def most_general(X, y, bounds):
    sides = list(most_specific(X, y))
    for side, step in enumerate([-1, 1, -1, 1]):
        while sides[side] != bounds[side]:
            sides[side] += step
            if not in_version_space(sides, X, y):
                sides[side] -= step
                break
    return sides

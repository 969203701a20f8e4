"""You treat every repeated row as a contradiction.

A row that comes back with the same label does no harm.
"""


def count_consistent(X, y):
    if len(set(map(tuple, X))) < len(X):
        return 0
    return 2 ** (2 ** X.shape[1] - len(X))

"""You overlook examples that contradict each other.

If one row occurs with both labels, no function agrees with the data.
"""


def count_consistent(X, y):
    return 2 ** (2 ** X.shape[1] - len(set(map(tuple, X))))

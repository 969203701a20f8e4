"""You miss a contradiction when the label 0 comes first.

A stored 0 is false, just like a missing entry. Ask `if row in seen`.
"""


def count_consistent(X, y):
    seen = {}
    for row, label in zip(map(tuple, X), y, strict=True):
        if seen.get(row) and seen[row] != label:
            return 0
        seen[row] = label
    return 2 ** (2 ** X.shape[1] - len(seen))

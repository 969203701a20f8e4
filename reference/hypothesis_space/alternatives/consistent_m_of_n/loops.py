"""Plain loops that yield lists, the longest rules first."""

from itertools import combinations, product


def consistent_m_of_n(X, y):
    for size in range(X.shape[1], 0, -1):
        for columns, m in product(combinations(range(X.shape[1]), size), range(1, size + 1)):
            if all((sum(X[i, c] for c in columns) >= m) == y[i] for i in range(len(y))):
                yield [m, list(reversed(columns))]

"""A generator of plain tuples."""


def one_vs_rest(labels, k):
    return (tuple(1 if label == c else 0 for label in labels) for c in range(k))

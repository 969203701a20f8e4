"""A set of splits, each a tuple and a range."""


def leave_one_out(n):
    return {((*range(i), *range(i + 1, n)), range(i, i + 1)) for i in range(n)}

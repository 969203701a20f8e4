"""Your splits are (validation, train).

The training rows come first.
"""


def leave_one_out(n):
    return [([i], [j for j in range(n) if j != i]) for i in range(n)]

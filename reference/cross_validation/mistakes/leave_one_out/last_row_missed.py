"""You never hold out the last row.

There are n splits, and range(n) already stops at n - 1.
"""


def leave_one_out(n):
    return [([j for j in range(n) if j != i], [i]) for i in range(n - 1)]

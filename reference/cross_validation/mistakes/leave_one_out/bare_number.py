"""Your validation part is a bare number.

Both parts are sequences, even one of a single row: write [i].
"""


def leave_one_out(n):
    return [([j for j in range(n) if j != i], i) for i in range(n)]

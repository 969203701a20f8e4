"""You count every example as a new row of the truth table.

An example that repeats fixes no further output. Count the different rows.
"""


def count_consistent(X, y):
    return 2 ** (2 ** X.shape[1] - len(X))

"""You count the rows of the truth table.

A function chooses an output for each of those rows. Count the ways to choose.
"""


def count_functions(n):
    return 2**n

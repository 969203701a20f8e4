"""You count one function of no inputs.

There is still one row in the truth table, and its output may be 0 or 1.
"""


def count_functions(n):
    return 2 ** (2**n) if n else 1

"""You compute 4 to the power n.

(2 ** 2) ** n is not 2 ** (2 ** n). The exponent is the number of rows in the truth table.
"""


def count_functions(n):
    return (2**2) ** n

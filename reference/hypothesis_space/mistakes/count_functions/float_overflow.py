"""Your count overflows a float.

Floats end just below 2 ** 1024. Use ** on Python's own integers, which have no limit.
"""

import math


def count_functions(n):
    return int(math.pow(2, 2**n))

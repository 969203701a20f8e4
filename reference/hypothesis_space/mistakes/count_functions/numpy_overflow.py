"""Your count overflows a NumPy integer.

NumPy's integers have 64 bits, and wrap round without a word. Use ** on Python's own integers.
"""

import numpy as np


def count_functions(n):
    return np.power(2, 2**n)

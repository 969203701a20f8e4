"""Your entropy never exceeds 1.

The base of the logarithm is always 2, not the number of classes. Four equal classes have 2 bits.
"""

import math

from solution import class_distribution


def entropy(labels):
    shares = class_distribution(labels).values()
    return -sum(p * math.log(p, max(2, len(shares))) for p in shares)

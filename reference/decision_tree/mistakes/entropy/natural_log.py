"""You use the natural logarithm.

Bits need base 2: use log2.
"""

import math

from solution import class_distribution


def entropy(labels):
    return -sum(p * math.log(p) for p in class_distribution(labels).values())

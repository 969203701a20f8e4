"""Your entropy is negative.

The logarithm of a share is at most 0, so the formula starts with a minus sign.
"""

import math

from solution import class_distribution


def entropy(labels):
    return sum(p * math.log2(p) for p in class_distribution(labels).values())

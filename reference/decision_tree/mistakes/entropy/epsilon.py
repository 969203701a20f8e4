"""You add a small number inside the logarithm.

That shifts the result. Sum only over the labels that occur, and no share is ever 0.
"""

import math

from solution import class_distribution


def entropy(labels):
    return -sum(p * math.log2(p + 1e-6) for p in class_distribution(labels).values())

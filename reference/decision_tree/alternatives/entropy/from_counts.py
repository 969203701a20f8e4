"""From counts alone, in natural logarithms."""

import math
from collections import Counter


def entropy(labels):
    n = len(labels)
    return (math.log(n) - sum(c * math.log(c) for c in Counter(labels).values()) / n) / math.log(2)

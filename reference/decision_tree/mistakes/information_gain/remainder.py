"""You return the entropy that is left after the split.

The gain is what the split removes: subtract this from the entropy of all the labels.
"""

from solution import _split, entropy


def information_gain(rows, labels, attribute):
    return sum(len(part) * entropy(part) for _, part in _split(rows, labels, attribute).values()) / len(rows)

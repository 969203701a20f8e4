"""When no attribute is left, you return the alphabetically first label.

np.unique and sorted order labels by name. Choose by count.
"""

from solution import _best, _split


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return min(labels)
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

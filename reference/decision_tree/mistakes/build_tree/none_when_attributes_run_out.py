"""You return None when no attribute is left.

Equal rows may disagree, so this does happen. Return a most common label of the rows that are left.
"""

from solution import _best, _split


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1:
        return labels[0]
    if not attributes:
        return None
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

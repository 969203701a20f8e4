"""You look for the best attribute when none is left.

Equal rows may disagree, so the list can run out while labels are still mixed. Return a most common label
then.
"""

from solution import _best, _split


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1:
        return labels[0]
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

"""You leave out a split that has only one branch.

While labels differ and attributes are left, a node is a split, even if all its rows have the same value.
"""

from solution import _best, _most_common, _split


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    branches = {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}
    return {best: branches} if len(branches) > 1 else branches[rows[0][best]]

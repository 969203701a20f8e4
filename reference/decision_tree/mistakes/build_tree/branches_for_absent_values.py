"""You make branches for values that no row at the node has.

Some books do. Here a node branches only on the values in its own rows, and predict's default covers the
rest.
"""

from solution import _best, _most_common, _split


def build_tree(rows, labels, attributes, everything=None):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    everything = everything or rows
    branches = {row[best]: _most_common(labels) for row in everything}
    for value, part in _split(rows, labels, best).items():
        branches[value] = build_tree(*part, rest, everything)
    return {best: branches}

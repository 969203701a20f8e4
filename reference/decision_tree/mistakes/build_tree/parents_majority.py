"""When no attribute is left, you use the parent's most common label.

Rows did reach this leaf, so let them decide: count their own labels.
"""

from solution import _best, _most_common, _split


def build_tree(rows, labels, attributes, parent=None):
    if len(set(labels)) == 1:
        return labels[0]
    if not attributes:
        return _most_common(parent or labels)
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    parts = _split(rows, labels, best)
    return {best: {value: build_tree(*part, rest, labels) for value, part in parts.items()}}

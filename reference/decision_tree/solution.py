import math
from collections import Counter


def class_distribution(labels):
    """Return a dict from each label that occurs to its share. labels is a non-empty list of strings."""
    return {label: count / len(labels) for label, count in Counter(labels).items()}


def entropy(labels):
    """Return the entropy, in bits, of a non-empty list of strings."""
    return -sum(share * math.log2(share) for share in class_distribution(labels).values())


def information_gain(rows, labels, attribute):
    """Return the gain, in bits, of splitting the rows on an attribute.

    rows is a non-empty list of dicts from attribute name to value, and labels holds each row's label.
    """
    parts = [part for _, part in _split(rows, labels, attribute).values()]
    return entropy(labels) - sum(len(part) / len(labels) * entropy(part) for part in parts)


def build_tree(rows, labels, attributes):
    """Return the ID3 tree: a label (a leaf), or {attribute: {value: subtree, ...}}.

    Use only the listed attributes, which may be fewer than the rows hold, or none.
    - If all labels agree, return that label.
    - If no attribute is left, return a most common label.
    - Otherwise split on an attribute of highest gain, even a gain of 0, with one branch for each value
      in these rows. An attribute is used once on a path.
    Ties are free, and gains within 1e-9 tie. Equal rows may carry different labels.
    """
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}


def predict(tree, row, default):
    """Return the tree's label for a row, or default when the row's value has no branch, at any depth.

    The tree is a label (a leaf), or {attribute: {value: subtree, ...}}.
    """
    while isinstance(tree, dict):
        [(attribute, branches)] = tree.items()
        tree = branches.get(row[attribute], default)
    return tree


def _split(rows, labels, attribute):
    """The rows and the labels that go with each value of the attribute."""
    parts = {}
    for row, label in zip(rows, labels, strict=True):
        part_rows, part_labels = parts.setdefault(row[attribute], ([], []))
        part_rows.append(row)
        part_labels.append(label)
    return parts


def _best(rows, labels, attributes):
    return max(attributes, key=lambda name: information_gain(rows, labels, name))


def _most_common(labels):
    return max(labels, key=labels.count)

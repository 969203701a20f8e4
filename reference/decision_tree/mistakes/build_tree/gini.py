"""You choose attributes by Gini impurity.

That is CART's rule. It often agrees with ID3's, but not always: use the information gain.
"""

from collections import Counter

from solution import _most_common, _split


def _impurity(rows, labels, attribute):
    parts = [part for _, part in _split(rows, labels, attribute).values()]
    return sum(len(part) - sum(n * n for n in Counter(part).values()) / len(part) for part in parts)


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = min(attributes, key=lambda name: _impurity(rows, labels, name))
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

"""You round the gains before comparing them.

A narrow win is still a win. Only gains within 1e-9 tie.
"""

from solution import _most_common, _split, information_gain


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = max(attributes, key=lambda name: round(information_gain(rows, labels, name), 4))
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

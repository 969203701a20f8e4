"""You make a leaf when the best gain is 0.

Split all the same. In XOR the first split gains nothing, and the second gains everything.
"""

from solution import _best, _most_common, _split, information_gain


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = _best(rows, labels, attributes)
    if information_gain(rows, labels, best) < 1e-12:
        return _most_common(labels)
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

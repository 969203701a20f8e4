"""You choose no attribute when every gain is 0.

A search that starts from a best gain of 0 finds nothing better. Start below 0, or use max with a key.
"""

from solution import _most_common, _split, information_gain


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best, highest = None, 0
    for name in attributes:
        if (gain := information_gain(rows, labels, name)) > highest:
            best, highest = name, gain
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

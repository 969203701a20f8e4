"""Your branches share one list of attributes.

An attribute that one branch uses is then lost to the next. Give each call a list of its own.
"""

from solution import _best, _most_common, _split


def _grow(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = _best(rows, labels, attributes)
    attributes.remove(best)
    return {best: {value: _grow(*part, attributes) for value, part in _split(rows, labels, best).items()}}


def build_tree(rows, labels, attributes):
    return _grow(rows, labels, list(attributes))

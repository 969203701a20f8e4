"""You delete attributes from the caller's rows.

The dicts belong to the caller, who still needs them. Leave them whole, and shorten a copy of the list of
attributes.
"""

from solution import _best, _most_common, _split


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return _most_common(labels)
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    parts = _split(rows, labels, best)
    for row in rows:
        del row[best]
    return {best: {value: build_tree(*part, rest) for value, part in parts.items()}}

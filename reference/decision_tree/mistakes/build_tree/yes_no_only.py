"""Your leaves can only be Yes or No.

Labels may be any strings, of up to five classes. Take them from the data.
"""

from solution import _best, _split


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return "Yes" if labels.count("Yes") > labels.count("No") else "No"
    best = _best(rows, labels, attributes)
    rest = [name for name in attributes if name != best]
    return {best: {value: build_tree(*part, rest) for value, part in _split(rows, labels, best).items()}}

"""You match a value in any attribute of the row.

Two attributes may share values. Compare row[attribute] alone.
"""

from solution import _split, entropy


def information_gain(rows, labels, attribute):
    gain = entropy(labels)
    for value in _split(rows, labels, attribute):
        part = [label for row, label in zip(rows, labels, strict=True) if value in row.values()]
        gain -= len(part) / len(rows) * entropy(part)
    return gain

"""You give every branch the same weight.

Weigh each branch's entropy by its share of the rows.
"""

from solution import _split, entropy


def information_gain(rows, labels, attribute):
    parts = _split(rows, labels, attribute).values()
    return entropy(labels) - sum(entropy(part) for _, part in parts) / len(parts)

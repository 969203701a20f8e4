"""You return the gain ratio.

C4.5 divides the gain by the attribute's own entropy. ID3 does not.
"""

from solution import _split, entropy


def information_gain(rows, labels, attribute):
    left = sum(len(part) * entropy(part) for _, part in _split(rows, labels, attribute).values()) / len(rows)
    return (entropy(labels) - left) / (entropy([row[attribute] for row in rows]) or 1)

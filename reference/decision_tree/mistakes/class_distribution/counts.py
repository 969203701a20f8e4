"""You return counts.

A share is a count divided by the number of labels.
"""

from collections import Counter


def class_distribution(labels):
    return dict(Counter(labels))

"""A defaultdict of Fractions."""

from collections import defaultdict
from fractions import Fraction


def class_distribution(labels):
    shares = defaultdict(Fraction)
    for label in labels:
        shares[label] += Fraction(1, len(labels))
    return shares

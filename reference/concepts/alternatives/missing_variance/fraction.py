"""An exact fraction."""

from fractions import Fraction

missing_variance = Fraction(5, 4)

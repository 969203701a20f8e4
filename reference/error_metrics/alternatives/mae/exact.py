"""Exact arithmetic, returning a Fraction."""

from fractions import Fraction

from solution import _check_lengths


def mae(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    pairs = zip(y_true.tolist(), y_pred.tolist(), strict=True)
    return sum(abs(Fraction(a) - Fraction(b)) for a, b in pairs) / len(y_true)

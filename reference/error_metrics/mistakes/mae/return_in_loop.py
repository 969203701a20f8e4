"""You return inside the loop.

Only the first error is counted. Move the return after the loop.
"""

from solution import _check_lengths


def mae(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    total = 0
    for true, predicted in zip(y_true, y_pred, strict=True):
        total += abs(true - predicted)
        return total / len(y_true)
    return total

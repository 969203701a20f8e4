"""The diagonal of the confusion matrix."""

from collections import Counter

from solution import _check_lengths


def accuracy(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    cells = Counter(zip(y_true, y_pred, strict=True))
    return sum(cells[label, label] for label in set(y_true)) / cells.total()

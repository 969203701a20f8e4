"""The Euclidean distance, scaled."""

import math

from solution import _check_lengths


def rmse(y_true, y_pred):
    _check_lengths(y_true, y_pred)
    return math.dist(y_true, y_pred) / math.sqrt(len(y_true))

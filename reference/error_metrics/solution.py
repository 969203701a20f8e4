import numpy as np


def _check_lengths(first, second):
    if len(first) != len(second):
        raise ValueError("the two arrays differ in length")
    if len(first) == 0:
        raise ValueError("the arrays are empty")


def mse(y_true, y_pred):
    """Return the mean squared error of two 1-D arrays, each of floats or of integers.

    Raise ValueError if their lengths differ or are 0.
    """
    _check_lengths(y_true, y_pred)
    return float(np.mean((y_true - y_pred) ** 2))


def rmse(y_true, y_pred):
    """Return the square root of the mean squared error of two 1-D arrays, each of floats or of integers.

    Raise ValueError if their lengths differ or are 0.
    """
    return float(np.sqrt(mse(y_true, y_pred)))


def mae(y_true, y_pred):
    """Return the mean absolute error of two 1-D arrays, each of floats or of integers.

    Raise ValueError if their lengths differ or are 0.
    """
    _check_lengths(y_true, y_pred)
    return float(np.mean(np.abs(y_true - y_pred)))


def accuracy(y_true, y_pred):
    """Return the share of places, from 0 to 1, where two 1-D arrays of integer labels are equal.

    There may be any number of classes. Raise ValueError if the lengths differ or are 0.
    """
    _check_lengths(y_true, y_pred)
    return float(np.mean(y_true == y_pred))


def roc_auc(y_true, scores):
    """Return the chance that a random positive (label 1) outscores a random negative (label 0).

    Both arguments are 1-D arrays. Scores are any real numbers, and equal scores count half.
    Raise ValueError if the lengths differ or are 0, or if only one class occurs.
    """
    positives, negatives = _by_class(y_true, scores)
    won = np.greater.outer(positives, negatives)
    tied = np.equal.outer(positives, negatives)
    return float(won.mean() + tied.mean() / 2)


def _by_class(y_true, scores):
    _check_lengths(y_true, scores)
    positives, negatives = scores[y_true == 1], scores[y_true == 0]
    if len(positives) == 0 or len(negatives) == 0:
        raise ValueError("the AUC needs both a positive and a negative example")
    return positives, negatives

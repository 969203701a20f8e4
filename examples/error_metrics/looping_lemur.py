import numpy as np


def size(a, b):
    if a.shape != b.shape or a.size == 0:
        raise ValueError("bad input")
    return a.size


def mse(y_true, y_pred):
    n = size(y_true, y_pred)
    return sum((y_true - y_pred) ** 2) / n


def rmse(y_true, y_pred):
    return mse(y_true, y_pred) ** 0.5


def mae(y_true, y_pred):
    n = size(y_true, y_pred)
    total, i = 0, 0
    while i < n:
        total += abs(y_true[i] - y_pred[i])
    i += 1
    return total / n


def accuracy(y_true, y_pred):
    n = size(y_true, y_pred)
    return np.count_nonzero(y_true == y_pred) / n


def roc_auc(y_true, scores):
    size(y_true, scores)
    if len(set(y_true)) == 1:
        raise ValueError("bad input")
    negatives = scores[y_true == 0]
    return np.mean([np.mean(s > negatives) + np.mean(s == negatives) / 2 for s in scores[y_true == 1]])

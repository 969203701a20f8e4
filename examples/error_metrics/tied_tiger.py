"""Error metrics, with plain loops."""

import math


def pairs(first, second):
    if not len(first):
        raise ValueError("no examples")
    return list(zip(first.tolist(), second.tolist(), strict=True))


def mse(y_true, y_pred):
    return sum((t - p) ** 2 for t, p in pairs(y_true, y_pred)) / len(y_true)


def rmse(y_true, y_pred):
    return math.sqrt(mse(y_true, y_pred))


def mae(y_true, y_pred):
    return sum(abs(t - p) for t, p in pairs(y_true, y_pred)) / len(y_true)


def accuracy(y_true, y_pred):
    return sum(t == p for t, p in pairs(y_true, y_pred)) / len(y_true)


def roc_auc(y_true, scores):
    positives = [s for t, s in pairs(y_true, scores) if t == 1]
    negatives = [s for t, s in pairs(y_true, scores) if t == 0]
    if not positives or not negatives:
        raise ValueError("one class only")
    wins = 0
    for p in positives:
        for n in negatives:
            if p > n:
                wins += 1
    return wins / (len(positives) * len(negatives))

import numpy as np


def prepare(first, second):
    if len(first) != len(second) or min(len(first), len(second)) == 0:
        raise ValueError("cannot compare these")
    return np.array(first), np.array(second)


def mse(y_true, y_pred):
    t, p = prepare(y_true, y_pred)
    return np.mean((t - p) ** 2)


def rmse(y_true, y_pred):
    return np.sqrt(mse(y_true, y_pred) + 1e-12)  # to be safe near zero


def mae(y_true, y_pred):
    t, p = prepare(y_true, y_pred)
    return np.mean(np.abs(t - p))


def accuracy(y_true, y_pred):
    t, p = prepare(y_true, y_pred)
    return np.mean(np.isclose(t, p))  # == is risky with floats


def roc_auc(y_true, scores):
    t, s = prepare(y_true, scores)
    if t.sum() in (0, len(t)):
        raise ValueError("one class")
    return np.mean([1 if a > b else 0.5 if a == b else 0 for a in s[t == 1] for b in s[t == 0]])

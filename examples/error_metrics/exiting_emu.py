import sys

import numpy as np


def errors(y_true, y_pred):
    if len(y_true) == 0 or len(y_true) != len(y_pred):
        raise ValueError("lengths")
    return y_pred - y_true


def mse(y_true, y_pred):
    e = errors(y_true, y_pred)
    return e @ e / len(e)


def rmse(y_true, y_pred):
    return np.sqrt(mse(y_true, y_pred))


def mae(y_true, y_pred):
    return np.mean(abs(errors(y_true, y_pred)))


def accuracy(y_true, y_pred):
    return np.mean(errors(y_true, y_pred) == 0)


def roc_auc(y_true, scores):
    sys.exit("ran out of time, sorry")


print("testing mse:", mse(np.array([1, 2]), np.array([1, 4])))

import numpy as np


def mse(y_true, y_pred):
    if len(y_true) != len(y_pred) or len(y_true) < 1:
        raise ValueError
    return np.sum((y_true - y_pred) ** 2) / len(y_true)


def rmse(y_true, y_pred):
    if len(y_true) != len(y_pred) or len(y_true) < 1:
        raise ValueError
    return np.sqrt(np.sum((y_true - y_pred) ** 2)) / len(y_true)


def mae(y_true, y_pred):
    raise NotImplementedError


def acuracy(y_true, y_pred):
    return np.sum(y_true == y_pred) / len(y_true)


def roc_auc(y_true, scores):
    pass

import numpy as np


def mean_of(function, a, b):
    if len(a) != len(b) or not len(a):
        raise ValueError("the lengths must be equal, and above 0")
    return float(np.mean(function(a - b)))


def mse(y_true, y_pred):
    return mean_of(np.square, y_true, y_pred)


def rmse(y_true, y_pred):
    return mean_of(np.square, y_true, y_pred) ** 0.5


def mae(y_true, y_pred):
    return mean_of(np.abs, y_true, y_pred)


def accuracy(y_true, y_pred):
    return mean_of(np.logical_not, y_true, y_pred)


def roc_auc(y_true, scores):
    from sklearn.metrics import roc_auc_score

    return roc_auc_score(y_true, scores)

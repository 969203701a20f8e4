import numpy as np


def check(a, b):
    if len(a) != len(b) or len(a) == 0:
        raise ValueError("need two arrays of the same length, not empty")


def mse(y_true, y_pred):
    check(y_true, y_pred)
    return np.square(y_true - y_pred).mean()


def rmse(y_true, y_pred):
    return np.sqrt(mse(y_true, y_pred))


def mae(y_true, y_pred):
    check(y_true, y_pred)
    return np.abs(y_true - y_pred).mean()


def accuracy(y_true, y_pred):
    check(y_true, y_pred)
    return (y_true == y_pred).mean()


def roc_auc(y_true, scores):
    check(y_true, scores)
    if y_true.min() == y_true.max():
        raise ValueError("only one class")
    gaps = scores[y_true == 1][:, None] - scores[y_true == 0]
    return (np.sign(gaps).mean() + 1) / 2


if __name__ == "__main__":
    print(mse(np.array([20, 35, 50, 15]), np.array([22, 34, 43, 15])))

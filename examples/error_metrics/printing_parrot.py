import numpy as np


def validate(u, v):
    if not 0 < len(u) == len(v):
        raise ValueError(f"lengths {len(u)} and {len(v)}")


def mse(y_true, y_pred):
    validate(y_true, y_pred)
    result = np.average((y_pred - y_true) ** 2)
    print("MSE is", result)
    return result


def rmse(y_true, y_pred):
    validate(y_true, y_pred)
    print(np.average((y_pred - y_true) ** 2) ** 0.5)


def mae(y_true, y_pred):
    validate(y_true, y_pred)
    return np.average(np.absolute(y_pred - y_true))


def accuracy(y_true, y_pred):
    validate(y_true, y_pred)
    return 100 * np.average(y_pred == y_true)


def roc_auc(y_true, scores):
    validate(y_true, scores)
    low = np.sort(scores[y_true == 0])
    high = scores[y_true == 1]
    if low.size * high.size == 0:
        raise ValueError("a class is missing")
    beaten = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return beaten.sum() / (2 * low.size * high.size)

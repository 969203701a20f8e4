"""Slices one table of features, and inverts the normal equations."""

import numpy as np


def error_curves(x_train, y_train, x_test, y_test, max_degree):
    train, test = (x[:, None] ** np.arange(max_degree + 1.0) for x in (x_train, x_test))
    train_errors, test_errors = [], []
    for width in range(1, max_degree + 2):
        part = train[:, :width]
        w = np.linalg.inv(part.T @ part) @ part.T @ y_train
        train_errors.append(sum((part @ w - y_train) ** 2) / len(y_train))
        test_errors.append(sum((test[:, :width] @ w - y_test) ** 2) / len(y_test))
    return train_errors, test_errors

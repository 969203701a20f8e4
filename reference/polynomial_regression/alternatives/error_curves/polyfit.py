"""NumPy's own polynomial fit, with the result in one array."""

import numpy as np


def error_curves(x_train, y_train, x_test, y_test, max_degree):
    errors = np.empty((2, max_degree + 1))
    for degree in range(max_degree + 1):
        curve = np.poly1d(np.polyfit(x_train, y_train, degree))
        errors[:, degree] = np.mean((curve(x_train) - y_train) ** 2), np.mean((curve(x_test) - y_test) ** 2)
    return errors

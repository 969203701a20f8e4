"""These are root mean squared errors.

E is the mean squared error: take no square root.
"""

from solution import _error, fit_polynomial, predict


def error_curves(x_train, y_train, x_test, y_test, max_degree):
    fits = [fit_polynomial(x_train, y_train, degree) for degree in range(max_degree + 1)]
    return [
        [_error(predict(w, x), y) ** 0.5 for w in fits] for x, y in [(x_train, y_train), (x_test, y_test)]
    ]

"""The curves start at degree 1.

Item d belongs to degree d, so the first is the constant fit of degree 0.
"""

from solution import _error, fit_polynomial, predict


def error_curves(x_train, y_train, x_test, y_test, max_degree):
    fits = [fit_polynomial(x_train, y_train, degree) for degree in range(1, max_degree + 1)]
    return [[_error(predict(w, x), y) for w in fits] for x, y in [(x_train, y_train), (x_test, y_test)]]

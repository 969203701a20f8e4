"""Polynomial regression, regularisation and a small network."""

import numpy as np


def fit_line(x, y):
    """Return (w0, w1), the intercept and the slope of the least-squares line.

    Raise ValueError if all of x is one value.
    """
    if x.min() == x.max():
        raise ValueError("a line needs two different x values")
    centred = x - x.mean()
    slope = centred @ y / (centred @ centred)
    return y.mean() - slope * x.mean(), slope


def polynomial_features(x, degree):
    """Return n rows of degree + 1 numbers, where column j holds x ** j."""
    return np.vander(x, degree + 1, increasing=True)


def predict(w, x):
    """Return the n values of the polynomial w[0] + w[1] * x + w[2] * x ** 2 + ..."""
    return polynomial_features(x, len(w) - 1) @ w


def regularised_cost(w, x, y, lam):
    """Return the polynomial's cost J = E + lam * (w[1] ** 2 + w[2] ** 2 + ...).

    E is the mean squared error. The constant w[0] is not penalised.
    """
    return _error(predict(w, x), y) + lam * np.sum(w[1:] ** 2)


def fit_polynomial(x, y, degree, lam=0.0):
    """Return the degree + 1 weights, from the constant up, that minimise the regularised cost J.

    When lam is 0, x has more than `degree` distinct values. Otherwise it may have fewer.
    """
    features = polynomial_features(x, degree)
    penalty = len(x) * lam * np.diag([0] + [1] * degree)
    return np.linalg.solve(features.T @ features + penalty, features.T @ y)


def error_curves(x_train, y_train, x_test, y_test, max_degree):
    """Return (train_errors, test_errors): each set's mean squared error at degrees 0 to max_degree.

    Each polynomial is fitted to the training set by least squares, with no penalty.
    """
    fits = [fit_polynomial(x_train, y_train, degree) for degree in range(max_degree + 1)]
    train_errors = [_error(predict(w, x_train), y_train) for w in fits]
    test_errors = [_error(predict(w, x_test), y_test) for w in fits]
    return train_errors, test_errors


def network_forward(w0, w, v, b, x):
    """Return the network's value at each x: w0 plus the sum over units j of w[j] * tanh(v[j] * x + b[j])."""
    return w0 + _hidden(v, b, x) @ w


def network_cost(w0, w, v, b, x, y, lam):
    """Return the network's cost J: its mean squared error + lam * (the sum of the squares of w and v)."""
    return _error(network_forward(w0, w, v, b, x), y) + lam * (w @ w + v @ v)


def network_gradient(w0, w, v, b, x, y, lam):
    """Return (d_w0, d_w, d_v, d_b), the derivatives of the network's cost J.

    d_w0 is a number. Each of the others has one number for each hidden unit.
    """
    hidden = _hidden(v, b, x)
    d_output = 2 * (w0 + hidden @ w - y) / len(x)
    d_input = np.outer(d_output, w) * (1 - hidden**2)
    return d_output.sum(), d_output @ hidden + 2 * lam * w, x @ d_input + 2 * lam * v, d_input.sum(axis=0)


def _error(predictions, y):
    return np.mean((predictions - y) ** 2)


def _hidden(v, b, x):
    """The units' outputs: a row for each example, and a column for each unit."""
    return np.tanh(np.outer(x, v) + b)

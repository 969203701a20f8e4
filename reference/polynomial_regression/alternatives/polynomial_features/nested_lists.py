"""Nested lists of Python numbers."""


def polynomial_features(x, degree):
    return [[value**power for power in range(degree + 1)] for value in x.tolist()]

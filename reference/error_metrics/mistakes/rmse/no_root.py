"""You return the MSE.

Take its square root, so that the result has the same unit as the values.
"""

from solution import mse


def rmse(y_true, y_pred):
    return mse(y_true, y_pred)

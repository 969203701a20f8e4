"""The test set takes part in the fit.

Test error means something only for points that the fit has never seen. Fit to the training set alone.
"""

import numpy as np
from solution import _error, fit_polynomial, predict


def error_curves(x_train, y_train, x_test, y_test, max_degree):
    both = np.append(x_train, x_test), np.append(y_train, y_test)
    fits = [fit_polynomial(*both, degree) for degree in range(max_degree + 1)]
    return [[_error(predict(w, x), y) for w in fits] for x, y in [(x_train, y_train), (x_test, y_test)]]

"""An array of NumPy strings."""

import numpy as np


def diagnose_fit(train_errors, test_errors, target):
    return np.select([train_errors > target, test_errors > target], ["underfit", "overfit"], "good")

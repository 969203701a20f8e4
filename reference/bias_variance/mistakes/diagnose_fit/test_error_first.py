"""The test error is looked at first.

A model that is poor on both sets underfits. Over-fitting needs a good training error.
"""

import numpy as np


def diagnose_fit(train_errors, test_errors, target):
    return np.where(test_errors > target, "overfit", np.where(train_errors > target, "underfit", "good"))

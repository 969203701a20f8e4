"""Any gap between the curves counts as over-fitting.

The test error is nearly always a little higher. Compare it with the target, not with the training error.
"""

import numpy as np


def diagnose_fit(train_errors, test_errors, target):
    return np.where(
        train_errors > target, "underfit", np.where(test_errors > train_errors, "overfit", "good")
    )

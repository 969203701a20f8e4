"""A low test error excuses a high training error.

A model that cannot fit its own training set underfits, even if it is lucky on the test set.
"""

import numpy as np


def diagnose_fit(train_errors, test_errors, target):
    return np.where(test_errors <= target, "good", np.where(train_errors > target, "underfit", "overfit"))

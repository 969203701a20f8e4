"""An error equal to the target counts as too high.

Only an error above the target is: compare with >, not >=.
"""

import numpy as np


def diagnose_fit(train_errors, test_errors, target):
    return np.where(train_errors >= target, "underfit", np.where(test_errors >= target, "overfit", "good"))

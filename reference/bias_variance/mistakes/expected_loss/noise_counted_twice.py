"""The noise is counted twice.

The labels already hold it. Do not add noise_sd ** 2 again.
"""

import numpy as np
from solution import sample_dataset


def expected_loss(predict, f, noise_sd, n, seed):
    x, y = sample_dataset(f, n, noise_sd, seed)
    return np.mean((predict(x) - y) ** 2) + noise_sd**2

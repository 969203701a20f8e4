"""This is the mean absolute error.

The loss here is the squared error.
"""

import numpy as np
from solution import sample_dataset


def expected_loss(predict, f, noise_sd, n, seed):
    x, y = sample_dataset(f, n, noise_sd, seed)
    return np.mean(np.abs(predict(x) - y))

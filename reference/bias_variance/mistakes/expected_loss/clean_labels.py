"""The predictions are compared with f, not with noisy labels.

New examples come with noise, and it is part of the expected loss.
"""

import numpy as np
from solution import sample_dataset


def expected_loss(predict, f, noise_sd, n, seed):
    x, _ = sample_dataset(f, n, noise_sd, seed)
    return np.mean((predict(x) - f(x)) ** 2)

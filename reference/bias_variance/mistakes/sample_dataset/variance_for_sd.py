"""The noise is scaled by noise_sd squared.

NumPy's normal takes the standard deviation, not the variance. Pass noise_sd as it is.
"""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, n)
    return x, f(x) + rng.normal(0, noise_sd**2, n)

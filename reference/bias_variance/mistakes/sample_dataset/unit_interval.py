"""x runs from 0 to 1.

random() covers 0 to 1. This world's x runs from -1 to 1.
"""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    rng = np.random.default_rng(seed)
    x = rng.random(n)
    return x, f(x) + rng.normal(0, noise_sd, n)

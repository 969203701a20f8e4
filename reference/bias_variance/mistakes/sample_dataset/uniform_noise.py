"""The noise has the right spread, but is uniform.

The noise of this world is normal: mostly small, and now and then large.
"""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, n)
    return x, f(x) + noise_sd * np.sqrt(3) * rng.uniform(-1, 1, n)

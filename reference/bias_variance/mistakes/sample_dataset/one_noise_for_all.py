"""All the examples share one noise value.

Without a size, normal draws a single number. Ask it for n.
"""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, n)
    return x, f(x) + rng.normal(0, noise_sd)

"""x is an even grid, not a random sample.

Which x values a data set happens to hold is one source of variance. Draw them with uniform.
"""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    x = np.linspace(-1, 1, n)
    return x, f(x) + np.random.default_rng(seed).normal(0, noise_sd, n)

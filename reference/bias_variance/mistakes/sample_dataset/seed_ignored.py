"""The seed is never used.

Make the generator from the seed, inside the function, so that the same call gives the same data.
"""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    x = np.random.uniform(-1, 1, n)
    return x, f(x) + np.random.normal(0, noise_sd, n)

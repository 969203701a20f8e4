"""Seeds NumPy's global generator, draws the noise first, and sorts x."""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    np.random.seed(seed)
    noise = noise_sd * np.random.randn(n)
    x = np.sort(1 - 2 * np.random.rand(n))
    return np.array([x, f(x) + noise])

"""Samples x only, and adds the noise's known share, which is more precise."""

import numpy as np


def expected_loss(predict, f, noise_sd, n, seed):
    x = np.random.RandomState(seed).uniform(-1, 1, n)
    return np.mean(np.square(predict(x) - f(x))) + noise_sd**2

"""Python's own generator, one example at a time."""

import random


def sample_dataset(f, n, noise_sd, seed):
    generator = random.Random(seed)
    x, y = [], []
    for _ in range(n):
        x.append(2 * generator.random() - 1)
        y.append(f(x[-1]) + generator.gauss(0, noise_sd))
    return x, y

"""Python's own generator, and plain lists."""

import random


def sample_dataset(f, n, noise_sd, seed):
    generator = random.Random(seed)
    x = [2 * generator.random() - 1 for _ in range(n)]
    return x, [value + generator.gauss(0, noise_sd) for value in f(x)]

"""Python's own generator, one example at a time."""

import random


def expected_loss(predict, f, noise_sd, n, seed):
    random.seed(seed)
    total = 0.0
    for _ in range(n):
        x = random.uniform(-1, 1)
        total += (random.normalvariate(f(x), noise_sd) - predict(x)) ** 2
    return total / n

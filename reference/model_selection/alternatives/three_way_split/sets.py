"""Draws two parts from what is left, and returns sets."""

import random


def three_way_split(n, seed):
    random.seed(seed)
    validation = set(random.sample(range(n), n // 4))
    rest = set(range(n)) - validation
    test = set(random.sample(sorted(rest), n // 4))
    return rest - test, validation, test

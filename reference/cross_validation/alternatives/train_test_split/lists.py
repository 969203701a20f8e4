"""Lists in their first order, from the global generator."""

import numpy as np


def train_test_split(data, targets, size, random_state):
    np.random.seed(random_state)
    test = set(np.random.choice(len(data), size, replace=False))
    return [
        [item for i, item in enumerate(items.tolist()) if (i in test) == side]
        for items in (data, targets)
        for side in (False, True)
    ]

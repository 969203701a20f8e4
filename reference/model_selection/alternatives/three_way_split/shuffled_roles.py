"""Shuffles the roles, not the rows."""

import numpy as np


def three_way_split(n, seed):
    roles = np.repeat([0, 1, 2], [n - 2 * (n // 4), n // 4, n // 4])
    np.random.RandomState(seed).shuffle(roles)
    return [np.flatnonzero(roles == role) for role in range(3)]

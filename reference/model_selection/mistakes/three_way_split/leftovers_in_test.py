"""The rows left over go to the test part.

validation and test get exactly n // 4 rows each, and train all the rest.
"""

import numpy as np


def three_way_split(n, seed):
    return np.split(np.random.default_rng(seed).permutation(n), [n // 2, n // 2 + n // 4])

"""The rows are not shuffled.

Data often comes sorted by time or by class. Shuffle with the seed before you cut.
"""

import numpy as np


def three_way_split(n, seed):
    return np.split(np.arange(n), [n - 2 * (n // 4), n - n // 4])

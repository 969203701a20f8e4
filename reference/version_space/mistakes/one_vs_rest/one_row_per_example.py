"""There is a sequence for each example.

That is the one-hot table. One-vs-rest is its transpose: a sequence for each class, as long as the labels.
"""

import numpy as np


def one_vs_rest(labels, k):
    return np.eye(k, dtype=int)[labels]

"""The other classes are labelled -1.

Some books use -1 for negative examples. Here they are 0.
"""

import numpy as np


def one_vs_rest(labels, k):
    return [np.where(labels == c, 1, -1) for c in range(k)]

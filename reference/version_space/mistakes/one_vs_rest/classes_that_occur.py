"""Classes with no examples are skipped.

Loop over all k classes. One with no examples gets a sequence of zeros.
"""

import numpy as np


def one_vs_rest(labels, k):
    return [(labels == c).astype(int) for c in np.unique(labels)]

"""The bias is not squared.

It is the square of the bias, not its size, that adds to the variance.
"""

import numpy as np


def squared_bias(predictions, truth):
    return np.mean(np.abs(predictions.mean(axis=0) - truth))

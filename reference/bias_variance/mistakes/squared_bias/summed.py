"""The test points are added up, not averaged.

Divide by the number of test points.
"""

import numpy as np


def squared_bias(predictions, truth):
    return np.sum((predictions.mean(axis=0) - truth) ** 2)

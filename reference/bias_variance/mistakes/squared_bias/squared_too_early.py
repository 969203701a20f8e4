"""This is the whole mean squared error.

It includes the variance. Average the models' predictions first, and only then square the distance to the
truth.
"""

import numpy as np


def squared_bias(predictions, truth):
    return np.mean((predictions - truth) ** 2)

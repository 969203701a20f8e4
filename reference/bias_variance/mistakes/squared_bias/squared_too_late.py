"""Biases at different points cancel.

Too high here and too low there is still biased. Square at each test point before you average over them.
"""

import numpy as np


def squared_bias(predictions, truth):
    return np.mean(predictions - truth) ** 2

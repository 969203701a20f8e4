"""Half the mean squared difference between two models, which needs no average prediction."""

import numpy as np


def model_variance(predictions):
    return np.mean([(first - second) ** 2 for first in predictions for second in predictions]) / 2

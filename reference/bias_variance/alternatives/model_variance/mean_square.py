"""The mean square minus the squared mean."""

import numpy as np


def model_variance(predictions):
    return np.mean(np.mean(predictions**2, axis=0) - np.mean(predictions, axis=0) ** 2)

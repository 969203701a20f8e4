"""The squared length of the summed residuals."""

import numpy as np


def squared_bias(predictions, truth):
    models, points = predictions.shape
    return np.linalg.norm((truth - predictions).sum(axis=0) / models) ** 2 / points

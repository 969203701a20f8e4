"""This is the mean standard deviation.

The variance is its square: take no root.
"""


def model_variance(predictions):
    return predictions.std(axis=0).mean()

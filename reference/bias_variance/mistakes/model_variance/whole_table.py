"""The variance is taken over the whole table.

Each test point has an average prediction of its own. Take the variance of each column, then their mean.
"""


def model_variance(predictions):
    return predictions.var()

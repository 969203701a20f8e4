"""The variance divides by one less than the number of models.

Bias and variance add up to the error only with the plain mean. pandas needs ddof=0 for that.
"""


def model_variance(predictions):
    return predictions.var(axis=0, ddof=1).mean()

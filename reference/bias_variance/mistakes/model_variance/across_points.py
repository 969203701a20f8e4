"""The variance is taken across the test points.

That measures how much a curve bends. Compare the models with each other at one point: use axis=0.
"""


def model_variance(predictions):
    return predictions.var(axis=1).mean()

"""A product of columns, and a NumPy integer for an answer."""

import numpy as np


def first_counterexample(columns, data, labels):
    wrong = data[:, np.array(columns, int)].prod(axis=1) != labels
    return wrong.argmax() if wrong.any() else None

"""NumPy strings and floats."""

import numpy as np


def class_distribution(labels):
    names, counts = np.unique(labels, return_counts=True)
    return dict(zip(names, counts / counts.sum(), strict=True))

"""Inverts the normal equations."""

import numpy as np


def fit_line(x, y):
    if len(set(x)) < 2:
        raise ValueError("no spread in x")
    design = np.column_stack([np.ones(len(x)), x])
    return np.linalg.inv(design.T @ design) @ design.T @ y

"""A data frame, each column the one before it times x."""

import numpy as np
import pandas as pd


def polynomial_features(x, degree):
    table = pd.DataFrame({0: np.ones(len(x))})
    for power in range(1, degree + 1):
        table[power] = table[power - 1] * x
    return table

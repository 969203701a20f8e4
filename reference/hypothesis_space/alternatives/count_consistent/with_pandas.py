"""Groups of equal rows, in pandas."""

import numpy as np
import pandas as pd


def count_consistent(X, y):
    labels = pd.Series(y).groupby(X @ 2 ** np.arange(X.shape[1])).nunique()
    return 0 if (labels > 1).any() else 2 ** (2 ** X.shape[1] - len(labels))

"""From pandas's value counts."""

import numpy as np
import pandas as pd


def entropy(labels):
    shares = pd.Series(labels).value_counts(normalize=True)
    return -(shares * np.log2(shares)).sum()

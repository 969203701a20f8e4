"""pandas subtracts each group's mean."""

import pandas as pd


def irreducible_error(x, y):
    labels = pd.Series(y)
    if pd.Series(x).is_unique:
        raise ValueError("no x value repeats")
    groups = labels.groupby(x)
    return ((labels - groups.transform("mean")) ** 2).sum() / (len(x) - groups.ngroups)

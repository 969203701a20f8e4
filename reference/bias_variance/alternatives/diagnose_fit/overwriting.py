"""A pandas Series, overwritten from the mildest verdict to the gravest."""

import pandas as pd


def diagnose_fit(train_errors, test_errors, target):
    verdicts = pd.Series(["good"] * len(train_errors))
    verdicts[test_errors > target] = "overfit"
    verdicts[train_errors > target] = "underfit"
    return verdicts

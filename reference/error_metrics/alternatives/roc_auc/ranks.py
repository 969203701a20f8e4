"""The Mann-Whitney statistic, from pandas's mean ranks."""

import pandas as pd
from solution import _by_class


def roc_auc(y_true, scores):
    p, n = map(len, _by_class(y_true, scores))
    return (pd.Series(scores).rank()[y_true == 1].sum() - p * (p + 1) / 2) / (p * n)

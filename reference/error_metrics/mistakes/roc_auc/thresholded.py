"""You turn the scores into classes first.

The AUC uses no threshold. Compare the scores themselves.
"""

import numpy as np
from solution import _by_class


def roc_auc(y_true, scores):
    positives, negatives = _by_class(y_true, scores)
    return (np.mean(positives >= 0.5) + np.mean(negatives < 0.5)) / 2

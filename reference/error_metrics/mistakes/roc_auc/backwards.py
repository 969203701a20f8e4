"""You have the two classes the wrong way round.

Count the pairs in which the positive, label 1, has the higher score.
"""

import numpy as np
from solution import _by_class


def roc_auc(y_true, scores):
    positives, negatives = _by_class(y_true, scores)
    return (1 - np.sign(positives[:, None] - negatives).mean()) / 2

"""You treat nearly equal scores as tied.

Only equal scores tie. However small the gap, the higher score wins.
"""

import numpy as np
from solution import _by_class


def roc_auc(y_true, scores):
    positives, negatives = _by_class(y_true, scores)
    column = positives[:, None]
    return np.where(np.isclose(column, negatives), 0.5, column > negatives).mean()

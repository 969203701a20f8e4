"""Inner fold numbers are used as rows of the whole data.

The inner folds number the outer training rows from 0. Look them up in X[train], not in X, or outer test
rows get in.
"""

import numpy as np
from solution import _blocks, _held_out_loss, _score


def nested_kfold(learners, loss, X, y, k_outer, k_inner):
    losses, chosen = [], []
    for train, test in _blocks(np.arange(len(y)), k_outer):
        chosen.append(
            np.argmin([_score(fit, loss, X, y, np.arange(len(train)), k_inner) for fit in learners])
        )
        losses.append(_held_out_loss(learners[chosen[-1]], loss, X, y, train, test))
    return np.mean(losses), chosen

"""The learner is chosen once, on all the rows.

Then every outer test row has steered the choice. Choose inside the outer loop, on that fold's training rows
alone.
"""

import numpy as np
from solution import _score


def nested_kfold(learners, loss, X, y, k_outer, k_inner):
    rows = np.arange(len(y))
    best = np.argmin([_score(fit, loss, X, y, rows, k_inner) for fit in learners])
    return _score(learners[best], loss, X, y, rows, k_outer), [best] * k_outer

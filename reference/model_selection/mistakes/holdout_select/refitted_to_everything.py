"""The winner is refitted to the test rows too.

A model cannot be tested on rows that it has seen. Refit to the training and validation rows only.
"""

import numpy as np
from solution import _held_out_loss


def holdout_select(learners, loss, X, y, split):
    train, validation, test = split
    best = np.argmin([_held_out_loss(fit, loss, X, y, train, validation) for fit in learners])
    return best, loss(y[test], learners[best](X, y)(X[test]))

"""The latest learner wins a tie.

Learners come simplest first, so replace the best so far only by one that is strictly better.
"""

import numpy as np
from solution import _held_out_loss


def holdout_select(learners, loss, X, y, split):
    train, validation, test = split
    losses = [_held_out_loss(fit, loss, X, y, train, validation) for fit in learners]
    best = len(losses) - 1 - np.argmin(losses[::-1])
    return best, _held_out_loss(learners[best], loss, X, y, np.append(train, validation), test)

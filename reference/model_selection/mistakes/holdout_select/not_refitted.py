"""The winner is not refitted.

Once it is chosen, fit it to the training and validation rows together, and test that model.
"""

import numpy as np
from solution import _held_out_loss


def holdout_select(learners, loss, X, y, split):
    train, validation, test = split
    best = np.argmin([_held_out_loss(fit, loss, X, y, train, validation) for fit in learners])
    return best, _held_out_loss(learners[best], loss, X, y, train, test)

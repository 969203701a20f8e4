"""The winner is chosen on the test rows.

Then its test loss is no honest estimate. Choose on the validation rows, and look at the test rows once, at
the end.
"""

import numpy as np
from solution import _held_out_loss


def holdout_select(learners, loss, X, y, split):
    train, validation, test = split
    losses = [_held_out_loss(fit, loss, X, y, np.append(train, validation), test) for fit in learners]
    return np.argmin(losses), min(losses)

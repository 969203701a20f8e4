"""The learner is chosen by its loss on the outer fold.

Those rows are for testing the choice, so they cannot make it. Choose by an inner K-fold on the other rows.
"""

import numpy as np
from solution import _blocks, _held_out_loss


def nested_kfold(learners, loss, X, y, k_outer, k_inner):
    splits = _blocks(np.arange(len(y)), k_outer)
    losses = np.array([[_held_out_loss(fit, loss, X, y, *split) for fit in learners] for split in splits])
    return losses.min(axis=1).mean(), losses.argmin(axis=1)

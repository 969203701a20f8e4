"""The winning inner scores are reported.

A winning score flatters the winner. Refit it, and report its loss on the outer fold.
"""

import numpy as np
from solution import _blocks, _score


def nested_kfold(learners, loss, X, y, k_outer, k_inner):
    splits = _blocks(np.arange(len(y)), k_outer)
    scores = np.array([[_score(fit, loss, X, y, train, k_inner) for fit in learners] for train, _ in splits])
    return scores.min(axis=1).mean(), scores.argmin(axis=1)

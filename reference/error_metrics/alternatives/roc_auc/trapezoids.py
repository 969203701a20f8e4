"""The area under the curve itself, with a threshold between each two scores."""

import math
from itertools import pairwise

import numpy as np
from solution import _by_class


def roc_auc(y_true, scores):
    positives, negatives = _by_class(y_true, scores)
    cuts = [-math.inf, *((a + b) / 2 for a, b in pairwise(sorted(set(scores)))), math.inf]
    curve = [(np.mean(negatives > cut), np.mean(positives > cut)) for cut in cuts]
    return sum((x0 - x1) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(curve))

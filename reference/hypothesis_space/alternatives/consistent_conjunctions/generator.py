"""A generator of arrays, with the columns backwards."""

from itertools import product

import numpy as np
from solution import first_counterexample


def consistent_conjunctions(X, y):
    for mask in product((0, 1), repeat=X.shape[1]):
        rule = np.flatnonzero(mask)[::-1]
        if first_counterexample(rule, X, y) is None:
            yield rule

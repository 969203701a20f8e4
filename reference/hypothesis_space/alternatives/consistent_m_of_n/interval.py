"""The m that fit lie above every negative's count, up to the lowest positive's."""

from itertools import product

import numpy as np


def consistent_m_of_n(X, y):
    rules = set()
    for mask in product((0, 1), repeat=X.shape[1]):
        ones = X @ mask
        low, high = ones[y == 0].max(initial=0), ones[y == 1].min(initial=sum(mask))
        rules |= {(m, frozenset(np.flatnonzero(mask))) for m in np.arange(low + 1, high + 1)}
    return rules

"""The product of the outputs that each input may still have."""

import math
from itertools import product


def count_consistent(X, y):
    choices = {row: {0, 1} for row in product((0, 1), repeat=X.shape[1])}
    for row, label in zip(X, y, strict=True):
        choices[tuple(row)] &= {label}
    return math.prod(map(len, choices.values()))

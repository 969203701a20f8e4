"""Writes ones into a float table of zeros."""

import numpy as np


def one_vs_rest(labels, k):
    table = np.zeros((k, len(labels)))
    table[labels, np.arange(len(labels))] = 1
    return table

"""The tree as a list of rules, and a NumPy string for an answer."""

import numpy as np


def _rules(tree, conditions):
    if isinstance(tree, str):
        yield conditions, tree
        return
    for attribute, branches in tree.items():
        for value, subtree in branches.items():
            yield from _rules(subtree, {**conditions, attribute: value})


def predict(tree, example, fallback):
    matches = (label for conditions, label in _rules(tree, {}) if conditions.items() <= example.items())
    return np.str_(next(matches, fallback))

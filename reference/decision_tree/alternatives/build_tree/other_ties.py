"""The last of the tied attributes and labels, with the widest tie that is allowed."""

import statistics

from solution import _split, information_gain


def build_tree(rows, labels, attributes):
    if len(set(labels)) == 1 or not attributes:
        return statistics.multimode(labels)[-1]
    gains = {name: information_gain(rows, labels, name) for name in attributes}
    best = [name for name in gains if gains[name] >= max(gains.values()) - 1e-9][-1]
    del gains[best]
    parts = sorted(_split(rows, labels, best).items())
    return {best: {value: build_tree(*part, list(gains)) for value, part in parts}}

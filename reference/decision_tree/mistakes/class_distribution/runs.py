"""You count only the last run of each label.

itertools.groupby starts a new group whenever the label changes. Sort first, or use a Counter.
"""

from itertools import groupby


def class_distribution(labels):
    return {label: len(list(run)) / len(labels) for label, run in groupby(labels)}

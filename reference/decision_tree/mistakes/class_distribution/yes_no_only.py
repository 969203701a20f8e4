"""You count only Yes and No.

Labels may be any strings. Make an entry for each one that occurs, and for no other.
"""


def class_distribution(labels):
    return {label: labels.count(label) / len(labels) for label in ("Yes", "No")}

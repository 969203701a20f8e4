"""You divide by the number of classes.

Divide by the number of labels, so that the shares add up to 1.
"""


def class_distribution(labels):
    return {label: labels.count(label) / len(set(labels)) for label in labels}

"""You round the shares.

Return them as they are, and round only when you print them.
"""


def class_distribution(labels):
    return {label: round(labels.count(label) / len(labels), 3) for label in labels}

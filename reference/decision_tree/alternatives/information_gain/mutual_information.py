"""Two entropies, less the joint one."""

from solution import entropy


def information_gain(rows, labels, attribute):
    values = [row[attribute] for row in rows]
    return entropy(values) + entropy(labels) - entropy(list(zip(values, labels, strict=True)))

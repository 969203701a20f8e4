"""Recursion, with an exception for the unseen value."""


def predict(tree, row, default):
    if isinstance(tree, str):
        return tree
    attribute = next(iter(tree))
    try:
        return predict(tree[attribute][row[attribute]], row, default)
    except KeyError:
        return default

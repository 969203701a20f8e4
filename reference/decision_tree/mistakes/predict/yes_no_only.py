"""You recognise only Yes and No as leaves.

A label may be any string. Ask whether the subtree is a dict.
"""


def predict(tree, row, default):
    if tree in ("Yes", "No"):
        return tree
    [(attribute, branches)] = tree.items()
    return predict(branches[row[attribute]], row, default) if row[attribute] in branches else default

"""You assume that the tree starts with a split.

A whole tree may be just a label. Check for that before you look for an attribute.
"""


def predict(tree, row, default):
    [(attribute, branches)] = tree.items()
    subtree = branches.get(row[attribute], default)
    return predict(subtree, row, default) if isinstance(subtree, dict) else subtree

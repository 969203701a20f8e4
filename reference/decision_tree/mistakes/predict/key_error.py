"""You assume that every value has a branch.

A new row may hold a value that the tree never saw. Return the default then.
"""


def predict(tree, row, default):
    while isinstance(tree, dict):
        [(attribute, branches)] = tree.items()
        tree = branches[row[attribute]]
    return tree

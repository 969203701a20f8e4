"""You follow only the first split.

A branch may lead to another split. Go on until you reach a label.
"""


def predict(tree, row, default):
    if isinstance(tree, str):
        return tree
    [(attribute, branches)] = tree.items()
    return branches.get(row[attribute], default)

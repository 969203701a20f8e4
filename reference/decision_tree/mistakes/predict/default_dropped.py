"""You lose the default on the way down.

Pass it on in the recursive call.
"""


def predict(tree, row, default=None):
    if isinstance(tree, str):
        return tree
    [(attribute, branches)] = tree.items()
    return predict(branches[row[attribute]], row) if row[attribute] in branches else default

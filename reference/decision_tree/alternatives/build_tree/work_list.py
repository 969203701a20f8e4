"""No recursion: a work list of NumPy masks, with NumPy strings in the tree."""

from itertools import compress

import numpy as np
from solution import _best


def build_tree(rows, labels, attributes):
    y, columns = np.array(labels), {name: np.array([row[name] for row in rows]) for name in attributes}
    top = {}
    work = [(top, "tree", np.ones(len(y), bool), set(attributes))]
    while work:
        parent, key, mask, left = work.pop()
        classes, counts = np.unique(y[mask], return_counts=True)
        if len(classes) == 1 or not left:
            parent[key] = classes[counts.argmax()]
            continue
        best = _best(list(compress(rows, mask)), y[mask].tolist(), sorted(left))
        parent[key] = {best: (branches := {})}
        for value in np.unique(columns[best][mask]):
            work.append((branches, value, mask & (columns[best] == value), left - {best}))
    return top["tree"]

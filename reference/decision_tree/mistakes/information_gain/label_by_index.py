"""You find a row's label with rows.index.

That finds the first equal row, whose label may differ. Walk through rows and labels together, with zip.
"""

from solution import _split, entropy


def information_gain(rows, labels, attribute):
    parts = _split(rows, [labels[rows.index(row)] for row in rows], attribute).values()
    return entropy(labels) - sum(len(part) * entropy(part) for _, part in parts) / len(rows)

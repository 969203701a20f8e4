"""Keeps a count and a total for each group in one pass."""


def irreducible_error(x, y):
    counts, totals = {}, {}
    for value, label in zip(x.tolist(), y.tolist(), strict=True):
        counts[value] = counts.get(value, 0) + 1
        totals[value] = totals.get(value, 0) + label
    if max(counts.values()) < 2:
        raise ValueError("no x value repeats")
    explained = sum(totals[value] ** 2 / count for value, count in counts.items())
    return (sum(label**2 for label in y.tolist()) - explained) / sum(count - 1 for count in counts.values())

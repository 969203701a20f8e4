"""Slices lists, never fits twice to the same rows, and fits every learner to each outer training set."""

import statistics
from functools import cache


def nested_kfold(learners, loss, X, y, k_outer, k_inner):
    @cache
    def model(index, train):
        return learners[index](X[list(train)], y[list(train)])

    def losses(index, splits):
        return [loss(y[list(out)], model(index, train)(X[list(out)])) for train, out in splits]

    def cut(rows, k):
        edges = [fold * (len(rows) // k) + min(fold, len(rows) % k) for fold in range(k + 1)]
        return [(rows[: edges[f]] + rows[edges[f + 1] :], rows[edges[f] : edges[f + 1]]) for f in range(k)]

    indices, outer = range(len(learners)), cut(tuple(range(len(y))), k_outer)
    table = [losses(index, outer) for index in indices]
    chosen = [min(indices, key=lambda index: sum(losses(index, cut(train, k_inner)))) for train, _ in outer]
    return [statistics.fmean(table[index][fold] for fold, index in enumerate(chosen)), chosen]

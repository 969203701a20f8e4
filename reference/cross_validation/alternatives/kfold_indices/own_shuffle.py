"""Sets, the larger folds last, and a hand-written 31-bit shuffle."""

from solution import _check_folds


def kfold_indices(count, folds, state=None):
    _check_folds(count, folds)
    fold_of = sorted(folds - 1 - row % folds for row in range(count))
    for i in range(count - 1, 0, -1) if state is not None else ():
        state = (1103515245 * state + 12345) % 2**31
        j = state * (i + 1) >> 31
        fold_of[i], fold_of[j] = fold_of[j], fold_of[i]
    parts = [{row for row in range(count) if fold_of[row] == fold} for fold in range(folds)]
    return tuple((set(range(count)) - part, part) for part in parts)

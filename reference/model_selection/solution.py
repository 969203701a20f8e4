"""Model selection without fooling yourself."""

import numpy as np


def three_way_split(n, seed):
    """Return (train, validation, test): the row numbers below n, shuffled by the seed and cut in three.

    validation and test get n // 4 rows each, and train the rest. 0 is a seed like any other.
    """
    test, validation, train = np.split(np.random.default_rng(seed).permutation(n), [n // 4, n // 4 * 2])
    return train, validation, test


def simplest_best(errors, complexities, tolerance):
    """Return the index of the least complex candidate whose error is at most the lowest plus tolerance.

    Of equally complex ones take the lowest error, and if that ties too, any.
    """
    good_enough = np.flatnonzero(errors <= errors.min() + tolerance)
    return min(good_enough, key=lambda index: (complexities[index], errors[index]))


def holdout_select(learners, loss, X, y, split):
    """Return (index, test_loss) for the learner with the lowest validation loss, the earliest on a tie.

    A learner fit(X_train, y_train) returns a function predict(X), and loss(y_true, y_pred) a number.
    split is (train, validation, test), three arrays of row numbers. Refit the winner to the training and
    validation rows together before you test it. No learner may be fitted to a test row.
    """
    train, validation, test = split
    best = np.argmin([_held_out_loss(fit, loss, X, y, train, validation) for fit in learners])
    return best, _held_out_loss(learners[best], loss, X, y, np.append(train, validation), test)


def repeated_kfold(fit, loss, X, y, k, repeats, seed):
    """Return the mean of the repeats * k losses of K-fold cross-validation, repeated.

    Each repeat shuffles anew and makes k folds whose sizes differ by at most 1. Call fit just once for each
    fold. The same seed, 0 included, gives the same folds, and another seed others.
    """
    rng = np.random.default_rng(seed)
    return np.mean([_score(fit, loss, X, y, rng.permutation(len(y)), k) for _ in range(repeats)])


def nested_kfold(learners, loss, X, y, k_outer, k_inner):
    """Return (score, chosen): the mean outer loss, and the index of the learner chosen for each outer block.

    For each outer block, choose by K-fold over k_inner blocks of the other rows, taken in their original
    order. Fit the winner to all those other rows, and take its loss on the outer block.
    Blocks are runs of consecutive rows, the longer ones first. The earliest learner wins a tie.
    """
    losses, chosen = [], []
    for train, test in _blocks(np.arange(len(y)), k_outer):
        best = np.argmin([_score(fit, loss, X, y, train, k_inner) for fit in learners])
        chosen.append(best)
        losses.append(_held_out_loss(learners[best], loss, X, y, train, test))
    return np.mean(losses), chosen


class ModelSelector:
    """Chooses a learner by K-fold over k blocks (as in nested_kfold), and predicts with it."""

    def __init__(self, learners, loss, k):
        """Keep the learners, the loss and k for fit."""
        self._learners, self._loss, self._k = learners, loss, k
        self._model = None

    def fit(self, X, y):
        """Score every learner, fit the best to all the rows, and return self.

        Set scores_ (each learner's mean loss over the folds, in order) and best_index_.
        The earliest learner wins a tie. A second fit forgets the first.
        """
        self.scores_ = [_score(fit, self._loss, X, y, np.arange(len(y)), self._k) for fit in self._learners]
        self.best_index_ = np.argmin(self.scores_)
        self._model = self._learners[self.best_index_](X, y)
        return self

    def predict(self, X):
        """Return the fitted model's predictions, without fitting again. Raise RuntimeError before any fit."""
        if self._model is None:
            raise RuntimeError("call fit before predict")
        return self._model(X)


def _blocks(rows, k):
    """`(train, held_out)` for each of k blocks of `rows`."""
    return [(np.delete(rows, block), rows[block]) for block in np.array_split(np.arange(len(rows)), k)]


def _held_out_loss(fit, loss, X, y, train, held_out):
    return loss(y[held_out], fit(X[train], y[train])(X[held_out]))


def _score(fit, loss, X, y, rows, k):
    return np.mean([_held_out_loss(fit, loss, X, y, *split) for split in _blocks(rows, k)])

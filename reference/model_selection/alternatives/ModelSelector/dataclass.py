"""A dataclass with a table of losses, a computed attribute and an exception of its own."""

from dataclasses import dataclass

import numpy as np


class _NotFittedError(RuntimeError):
    pass


@dataclass
class ModelSelector:
    learners: list
    loss: object
    k: int

    @property
    def best_index_(self):
        return self.scores_.argmin()

    def fit(self, X, y):
        fold_of = np.sort(np.arange(len(y)) % self.k)
        table = np.zeros((self.k, len(self.learners)))
        for fold, index in np.ndindex(table.shape):
            out = fold_of == fold
            table[fold, index] = self.loss(y[out], self.learners[index](X[~out], y[~out])(X[out]))
        self.scores_ = table.mean(axis=0)
        self.model = self.learners[self.best_index_](X, y)
        return self

    def predict(self, X):
        if not hasattr(self, "model"):
            raise _NotFittedError
        return self.model(X)

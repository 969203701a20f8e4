"""predict uses a model from the last fold.

That model never saw the last block of rows. After choosing, fit the winner again, to all the rows.
"""

from solution import ModelSelector as _Right


class ModelSelector(_Right):
    def fit(self, X, y):
        super().fit(X, y)
        end = len(y) - len(y) // self._k
        self._model = self._learners[self.best_index_](X[:end], y[:end])
        return self

"""Learners are scored on the rows that they were fitted to.

That always favours the most flexible. Score each fold with a model fitted to the other folds.
"""

import numpy as np
from solution import ModelSelector as _Right


class ModelSelector(_Right):
    def fit(self, X, y):
        models = [fit(X, y) for fit in self._learners]
        self.scores_ = [self._loss(y, predict(X)) for predict in models]
        self.best_index_ = np.argmin(self.scores_)
        self._model = models[self.best_index_]
        return self

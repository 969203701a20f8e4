"""A second fit must beat the scores of the first.

The best score so far belongs to one call of fit. Reset it there, not in __init__.
"""

from solution import ModelSelector as _Right


class ModelSelector(_Right):
    def fit(self, X, y):
        if self._model is None:
            return super().fit(X, y)
        lowest, index = min(self.scores_), self.best_index_
        super().fit(X, y)
        if min(self.scores_) >= lowest:
            self.best_index_, self._model = index, self._learners[index](X, y)
        return self

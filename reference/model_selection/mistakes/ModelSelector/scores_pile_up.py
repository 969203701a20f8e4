"""scores_ grows with each fit.

Start a new list in fit, not in __init__.
"""

from solution import ModelSelector as _Right


class ModelSelector(_Right):
    def fit(self, X, y):
        earlier = getattr(self, "scores_", [])
        super().fit(X, y)
        self.scores_ = earlier + self.scores_
        return self

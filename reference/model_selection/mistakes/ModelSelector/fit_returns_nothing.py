"""fit does not return self.

End fit with `return self`, so that calls can be chained.
"""

from solution import ModelSelector as _Right


class ModelSelector(_Right):
    def fit(self, X, y):
        super().fit(X, y)

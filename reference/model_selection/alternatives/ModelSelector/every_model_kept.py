"""Works on lists, fits every learner to all the rows, and predicts row by row."""


class ModelSelector:
    def __init__(self, learners, loss, k):
        self.settings = list(learners), loss, k
        self.models = []

    def fit(self, X, y):
        (learners, loss, k), X, y = self.settings, X.tolist(), y.tolist()
        totals, start = [0.0] * len(learners), 0
        for fold in range(k):
            end = start + len(y) // k + (fold < len(y) % k)
            for index, fit in enumerate(learners):
                totals[index] += loss(
                    y[start:end], fit(X[:start] + X[end:], y[:start] + y[end:])(X[start:end])
                )
            start = end
        self.scores_ = tuple(total / k for total in totals)
        self.best_index_ = totals.index(min(totals))
        self.models = [fit(X, y) for fit in learners]
        return self

    def predict(self, X):
        if not self.models:
            raise RuntimeError("not fitted")
        return [self.models[self.best_index_](row) for row in X]

"""Cross-validates a ModelSelector."""

import numpy as np
from solution import ModelSelector


def nested_kfold(learners, loss, X, y, k_outer, k_inner):
    losses, chosen = [], []
    for test in np.array_split(range(len(y)), k_outer):
        selector = ModelSelector(learners, loss, k_inner).fit(np.delete(X, test, axis=0), np.delete(y, test))
        losses.append(loss(y[test], selector.predict(X[test])))
        chosen.append(selector.best_index_)
    return sum(losses) / k_outer, tuple(chosen)

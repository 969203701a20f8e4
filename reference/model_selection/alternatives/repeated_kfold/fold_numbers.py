"""Shuffles fold numbers, takes the repeats side by side, and keeps the losses in float32."""

import numpy as np


def repeated_kfold(fit, loss, X, y, k, repeats, seed):
    np.random.seed(seed)
    numbers = [np.random.permutation(np.arange(len(y)) % k) for _ in range(repeats)]
    losses = np.zeros((k, repeats), dtype=np.float32)
    for fold, repeat in np.ndindex(k, repeats):
        out = numbers[repeat] == fold
        losses[fold, repeat] = loss(y[out], fit(X[~out], y[~out])(X[out]))
    return losses.mean()

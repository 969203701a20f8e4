"""Masks, with all the models fitted first and the scores kept in float32."""

import numpy as np


def cross_validate(learner, metric, X, y, k):
    masks = [np.arange(len(y)) * k // len(y) == fold for fold in range(k)]
    models = [learner(X[~mask], y[~mask]) for mask in masks]
    scores = [metric(y[mask], model(X[mask])) for mask, model in zip(masks, models, strict=True)]
    return np.array(scores, np.float32).mean()

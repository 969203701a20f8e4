import numpy as np
import optimiser
from solution import initial_parameters, loss_and_gradients


def fit(X, y):
    params, rng = initial_parameters(2, 24, 3, seed=5), np.random.default_rng(0)
    for rate in np.linspace(1, 0.1, 500):
        rows = rng.choice(len(y), 50, replace=False)
        params = optimiser.step(params, loss_and_gradients(params, X[rows], y[rows])[1], rate, 0.0)
    return params

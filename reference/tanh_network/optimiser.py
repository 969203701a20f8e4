"""Gradient descent with an L2 penalty, on any dict of arrays."""

import numpy as np


def step(params, grads, rate, lam):
    """Return a new dict of parameters, one step down the gradient of J = E + lam * (sum of squared weights).

    `grads` is the gradient of E alone. Weights have names that start with "W", and only they are penalised.
    """
    decays = {name: 2 * lam * params[name] for name in _weights(params)}
    return {name: value - rate * (grads[name] + decays.get(name, 0)) for name, value in params.items()}


def descend(objective, params, rate, lam, steps):
    """Return (params, costs): the parameters after `steps` steps, and J as it was before each step.

    `objective(params)` returns (E, grads).
    """
    costs = []
    for _ in range(steps):
        loss, grads = objective(params)
        costs.append(loss + lam * sum(np.sum(params[name] ** 2) for name in _weights(params)))
        params = step(params, grads, rate, lam)
    return params, costs


def _weights(params):
    return [name for name in params if name.startswith("W")]

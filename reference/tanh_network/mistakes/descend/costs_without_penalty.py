"""The costs leave out the penalty.

`objective` returns E. Add lam times the sum of the squared weights to get J.
"""

from optimiser import step


def descend(objective, params, rate, lam, steps):
    costs = []
    for _ in range(steps):
        loss, grads = objective(params)
        costs.append(loss)
        params = step(params, grads, rate, lam)
    return params, costs

"""Each cost mixes the error before a step with the penalty after it.

Work out J before you replace the parameters.
"""

from optimiser import step


def descend(objective, params, rate, lam, steps):
    costs = []
    for _ in range(steps):
        loss, grads = objective(params)
        params = step(params, grads, rate, lam)
        costs.append(loss + lam * sum((p**2).sum() for name, p in params.items() if name.startswith("W")))
    return params, costs

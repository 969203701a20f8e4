"""Every parameter is penalised.

Only those whose names start with "W" are.
"""


def step(params, grads, rate, lam):
    return {name: value - rate * (grads[name] + 2 * lam * value) for name, value in params.items()}

"""The penalty's gradient is not multiplied by the rate.

It is a part of the gradient of J, and the rate scales all of that.
"""


def step(params, grads, rate, lam):
    return {name: p - rate * grads[name] - 2 * lam * p * name.startswith("W") for name, p in params.items()}

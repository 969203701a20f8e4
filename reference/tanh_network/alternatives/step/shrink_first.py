def step(params, grads, rate, lam):
    moved = {}
    for name in sorted(grads):
        shrink = 1 - 2 * rate * lam if name[0] == "W" else 1
        moved[name] = shrink * params[name] - rate * grads[name]
    return moved

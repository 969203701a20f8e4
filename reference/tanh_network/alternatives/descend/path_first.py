import numpy as np
from optimiser import step


def descend(objective, params, rate, lam, steps):
    path = [params]
    while len(path) <= steps:
        path.append(step(path[-1], objective(path[-1])[1], rate, lam))
    squares = [sum(np.vdot(p, p) for name, p in each.items() if name[0] == "W") for each in path]
    return path[-1], (np.array([objective(each)[0] for each in path]) + lam * np.array(squares))[:-1]

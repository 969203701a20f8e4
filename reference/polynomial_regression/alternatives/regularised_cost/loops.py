"""Plain loops over points and weights."""


def regularised_cost(w, x, y, lam):
    cost = sum(lam * weight * weight for weight in w[1:])
    for value, label in zip(x, y, strict=True):
        cost += (label - sum(weight * value**j for j, weight in enumerate(w))) ** 2 / len(x)
    return cost

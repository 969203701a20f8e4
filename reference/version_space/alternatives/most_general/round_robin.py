"""Moves the sides out in turn, one step at a time, which often ends at another G."""


def most_general(X, y, bounds):
    negatives = X[y == 0].tolist()

    def clear(p1, p2, e1, e2):
        return not any(p1 <= price <= p2 and e1 <= power <= e2 for price, power in negatives)

    prices, powers = X[y == 1].T.tolist()
    sides = [min(prices), max(prices), min(powers), max(powers)]
    if not clear(*sides):
        return None
    moving = [0, 1, 2, 3]
    while moving:
        side = moving.pop(0)
        grown = sides.copy()
        grown[side] += 1 if side % 2 else -1
        if sides[side] != bounds[side] and clear(*grown):
            sides = grown
            moving.append(side)
    return sides

"""Starts from the bounds, cuts each negative example off in every way, and keeps the largest."""


def most_general(X, y, bounds):
    (low_p, low_e), (high_p, high_e) = X[y == 1].min(axis=0), X[y == 1].max(axis=0)
    candidates = {bounds}
    for price, power in X[y == 0].tolist():
        cut = set()
        for p1, p2, e1, e2 in candidates:
            if p1 <= price <= p2 and e1 <= power <= e2:
                cut |= {(price + 1, p2, e1, e2), (p1, price - 1, e1, e2)}
                cut |= {(p1, p2, power + 1, e2), (p1, p2, e1, power - 1)}
            else:
                cut.add((p1, p2, e1, e2))
        candidates = {r for r in cut if r[0] <= low_p and high_p <= r[1] and r[2] <= low_e and high_e <= r[3]}
    return max(candidates, key=lambda r: (r[1] - r[0] + 1) * (r[3] - r[2] + 1), default=None)

"""Each model predicts at its own training points.

Models can be compared only at the same points: predict at x_test.
"""


def simulate(draw, fit, x_test, trials):
    data_sets = [draw() for _ in range(trials)]
    return [fit(x, y)(x) for x, y in data_sets]

"""x and y come from different data sets.

Each call of draw makes a new data set. Call it once, and unpack the pair.
"""


def simulate(draw, fit, x_test, trials):
    return [fit(draw()[0], draw()[1])(x_test) for _ in range(trials)]

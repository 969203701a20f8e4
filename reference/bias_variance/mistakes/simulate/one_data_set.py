"""Every model is fitted to the same data set.

Then they all agree, and the variance is hidden. Call draw inside the loop.
"""


def simulate(draw, fit, x_test, trials):
    x, y = draw()
    return [fit(x, y)(x_test) for _ in range(trials)]

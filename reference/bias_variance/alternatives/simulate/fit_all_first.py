"""Draws all data sets, then fits all models, then predicts point by point, last model first."""


def simulate(draw, fit, x_test, trials):
    data_sets = [draw() for _ in range(trials)]
    models = [fit(x=list(x), y=list(y)) for x, y in data_sets]
    return [[model(point) for point in x_test] for model in reversed(models)]

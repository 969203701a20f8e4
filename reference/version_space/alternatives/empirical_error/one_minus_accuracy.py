"""One minus the accuracy, with pandas."""

import pandas as pd


def empirical_error(rectangle, X, y):
    cars = pd.DataFrame(X, columns=["price", "power"])
    inside = cars.price.between(*rectangle[:2]) & cars.power.between(*rectangle[2:])
    return 1 - (inside == y).mean()

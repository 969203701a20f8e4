"""Fills a table made beforehand, and returns a data frame."""

import numpy as np
import pandas as pd


def simulate(draw, fit, x_test, trials):
    table = np.empty((trials, len(x_test)))
    for row in table:
        x, y = draw()
        row[:] = fit(x, y)(x_test)
    return pd.DataFrame(table)

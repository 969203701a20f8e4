"""The slope is that of a line through the origin.

Subtract the means from x and y before you form the two sums.
"""


def fit_line(x, y):
    if x.min() == x.max():
        raise ValueError("a line needs two different x values")
    slope = x @ y / (x @ x)
    return y.mean() - slope * x.mean(), slope

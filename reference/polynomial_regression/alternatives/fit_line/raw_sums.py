"""The one-pass formula, from plain sums."""


def fit_line(x, y):
    n, sum_x, sum_y = len(x), sum(x), sum(y)
    denominator = n * sum(a * a for a in x) - sum_x**2
    if len(set(x)) == 1:
        raise ValueError("no spread in x")
    slope = (n * sum(a * b for a, b in zip(x, y, strict=True)) - sum_x * sum_y) / denominator
    return [(sum_y - slope * sum_x) / n, slope]

"""Your test rows are always the last ones.

Files are often sorted. Draw the rows at random, by the seed.
"""


def train_test_split(X, y, n_test, seed):
    return X[:-n_test], X[-n_test:], y[:-n_test], y[-n_test:]

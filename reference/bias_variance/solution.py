"""Bias, variance and noise."""

import numpy as np


def sample_dataset(f, n, noise_sd, seed):
    """Return (x, y): n independent examples, with x uniform from -1 to 1 and y = f(x) + noise.

    The noise is normal, with mean 0 and standard deviation noise_sd.
    The same seed, 0 included, gives the same data set. Another seed gives other x values and other noise.
    """
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, n)
    return x, rng.normal(f(x), noise_sd)


def simulate(draw, fit, x_test, trials):
    """Return a table with a row for each trial: one model's predictions at x_test.

    In each trial, call draw() just once to get a data set (x, y). Then fit(x, y) returns a predict function.
    """
    return np.array([fit(*draw())(x_test) for _ in range(trials)])


def squared_bias(predictions, truth):
    """Return the square of (the average prediction - the truth), averaged over the test points.

    `predictions` has a row for each model and a column for each test point.
    """
    return np.mean((predictions.mean(axis=0) - truth) ** 2)


def model_variance(predictions):
    """Return the variance of the models' predictions at a test point, averaged over the test points.

    `predictions` has a row for each model. The variance divides by the number of models.
    """
    return predictions.var(axis=0).mean()


def irreducible_error(x, y):
    """Return an estimate of the noise variance, from groups of examples with exactly equal x.

    Add up each label's squared distance from its group's mean, and divide by (examples - groups).
    Raise ValueError if no x value repeats.
    """
    groups = [y[x == value] for value in np.unique(x)]
    if len(groups) == len(x):
        raise ValueError("noise shows only where an x value repeats")
    return sum(np.sum((group - group.mean()) ** 2) for group in groups) / (len(x) - len(groups))


def expected_loss(predict, f, noise_sd, n, seed):
    """Return the mean squared error of predict on n new examples, drawn as in sample_dataset.

    The same seed, 0 included, gives the same answer. Another seed gives other examples.
    """
    x, y = sample_dataset(f, n, noise_sd, seed)
    return np.mean((predict(x) - y) ** 2)


def diagnose_fit(train_errors, test_errors, target):
    """Return "underfit", "overfit" or "good" for each model.

    A model underfits if its training error is above target, whatever its test error. Otherwise it overfits
    if its test error is above target.
    """
    return [
        "underfit" if train > target else "overfit" if test > target else "good"
        for train, test in zip(train_errors, test_errors, strict=True)
    ]

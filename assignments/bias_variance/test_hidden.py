"""Random answers are judged by their distribution. Each of the 10 such checks has its own bound on bad luck.

Seven compare a sample with a distribution. By the Dvoretzky-Kiefer-Wolfowitz inequality, the distribution
function of n independent draws strays more than e from the true one with a chance of at most 2 exp(-2 n e^2).

Three compare a mean of 4,000 squared errors with its expectation. The heaviest tail is that of pure noise, a
chi-square, which passes 1 + d times its mean with a chance of at most exp(-n (d - ln(1 + d)) / 2) (Chernoff).
At 7 standard errors, d = 7 sqrt(2 / n) and this is 2.3e-10.

The checks that two seeds differ fail only if 20 random numbers agree to six digits, or 3 to eight.
"""

from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_public import seeds, wave

from autograder import Spy, any_order, as_array, as_number, assert_same, generators, question, same, vectors

BAD_LUCK = 1e-8
SAMPLE_SIZE = 8000
LOSS_SIZE = 4000
STANDARD_ERRORS = 7

LEVELS = np.arange(1, 100) / 100
UNIFORM_QUANTILES = 2 * LEVELS - 1
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
MIDPOINTS = np.arange(-999.5, 1000) / 1000


def ramp(x):
    return 2 + 2 * np.asarray(x, dtype=float)


LOSS_CASES = [(wave, wave, 0.5), (ramp, wave, 0.0), (wave, ramp, 3.0)]


def assert_follows(sample, quantiles, what):
    assert len(sample), f"There is no {what}."
    shares = np.searchsorted(np.sort(sample), quantiles) / len(sample)
    worst = np.abs(shares - LEVELS).argmax()
    allowed = np.sqrt(np.log(2 / BAD_LUCK) / (2 * len(sample)))
    assert abs(shares[worst] - LEVELS[worst]) <= allowed, (
        f"{shares[worst]:.0%} of the {what} lies below {quantiles[worst]:.2f}, "
        f"where {LEVELS[worst]:.0%} should, give or take {allowed:.0%}."
    )


def loss_and_margin(predict, f, noise_sd):
    """The true expected loss, and how far an estimate may be from it."""
    gaps = (predict(MIDPOINTS) - f(MIDPOINTS)) ** 2
    variance = gaps.var() + 4 * noise_sd**2 * gaps.mean() + 2 * noise_sd**4
    return gaps.mean() + noise_sd**2, STANDARD_ERRORS * np.sqrt(variance / LOSS_SIZE)


def rounding(values):
    """Room for a variance computed as the mean square minus the squared mean, whose digits cancel."""
    return 1e-8 + 1e-13 * float(np.abs(values).max()) ** 2


@st.composite
def tables(draw):
    """`(predictions, truth)`."""
    sizes = st.integers(1, 3) | st.integers(1, 30)
    models, points = draw(sizes), draw(sizes)
    predictions = draw(vectors(min_size=models * points, max_size=models * points))
    return predictions.reshape(models, points), draw(vectors(min_size=points, max_size=points))


@st.composite
def repeated_measurements(draw):
    x = draw(vectors(max_size=30))
    repeats, rng = draw(st.integers(1, 3) | st.integers(1, 30)), draw(generators())
    x = rng.permutation(np.append(x, rng.choice(x, repeats)))
    return x, draw(vectors(min_size=len(x), max_size=len(x)))


@question("sample_dataset", points=2)
def test_x_is_uniform(student):
    """x is uniform from -1 to 1."""
    x, _ = as_array(student.sample_dataset(wave, SAMPLE_SIZE, 0.25, 11), (2, SAMPLE_SIZE))
    assert np.abs(x).max() <= 1, "An x value lies outside the range from -1 to 1."
    assert_follows(x, UNIFORM_QUANTILES, "sample of x")


@question("sample_dataset", points=3)
@pytest.mark.parametrize(("f", "noise_sd", "seed"), [(wave, 0.25, 0), (ramp, 3.0, 1_000_000)])
def test_noise_is_normal(student, f, noise_sd, seed):
    """The noise is normal with mean 0 and the given standard deviation, whatever x is.

    Each example gets noise of its own. noise_sd is the standard deviation, not the variance.
    """
    x, y = as_array(student.sample_dataset(f, SAMPLE_SIZE, noise_sd, seed), (2, SAMPLE_SIZE))
    noise, quantiles = y - f(x), noise_sd * NORMAL_QUANTILES
    assert_follows(noise, quantiles, "noise")
    assert_follows(noise[x < 0], quantiles, "noise at negative x")
    assert_follows(noise[x >= 0], quantiles, "noise at positive x")
    singles = np.hstack([as_array(student.sample_dataset(f, 1, noise_sd, s), (2, 1)) for s in (1, 2, 3)])
    assert not same(singles[1] - f(singles[0]), [0.0] * 3), "Data sets of one example have no noise."


@question("sample_dataset", points=3)
@settings(max_examples=10)
@given(st.lists(seeds, min_size=2, max_size=2, unique=True), st.integers(1, 20))
@example([0, 1], 1)
def test_the_seed_decides_the_data_set(student, pair, n):
    """The same seed gives the same data set, and another seed other x values and other noise.

    0 is a seed like any other.
    """
    first = as_array(student.sample_dataset(ramp, n, 0.5, pair[0]), (2, n))
    (x, y), (other_x, other_y) = (as_array(student.sample_dataset(ramp, 20, 0.5, s), (2, 20)) for s in pair)
    assert not same(np.sort(x), np.sort(other_x)), "Two seeds gave the same x values."
    assert not same(np.sort(y - ramp(x)), np.sort(other_y - ramp(other_x))), "Two seeds gave the same noise."
    assert_same(student.sample_dataset(ramp, n, 0.5, pair[0]), first, "The same seed gave other data.")


def assert_simulates(student, x_test, trials, seed):
    rng = np.random.default_rng(seed)
    draw = Spy(lambda: tuple(np.round(rng.uniform(-1, 1, (2, 3)), 2)))

    def fit(x, y):
        level, slope = np.mean(y), np.dot(x, y)
        return lambda points: level + slope * np.asarray(points, dtype=float)

    table = as_array(student.simulate(draw, fit, x_test, trials), (trials, len(x_test)))
    assert len(draw.calls) == trials, f"You called draw {len(draw.calls)} times for {trials} trials."
    assert_same(table, any_order(fit(*call.result)(x_test) for call in draw.calls))


@question("simulate", points=3)
@pytest.mark.parametrize(("x_test", "trials"), [([0.5], 1), ([0.5], 30), ([1, -1], 1), ([1, 0, -1], 3)])
def test_simulate_at_the_edges(student, x_test, trials):
    """One trial, one test point, integer test points, and a square table.

    The table always has two dimensions, with a row for each trial.
    """
    assert_simulates(student, np.array(x_test), trials, 0)


@question("simulate", points=5)
@settings(max_examples=15)
@given(vectors(max_size=30, bound=10), st.integers(1, 8), seeds)
def test_each_row_comes_from_its_own_data_set(student, x_test, trials, seed):
    """Each row comes from a model fitted to a data set of its own.

    One call of draw gives both x and y. Predict at x_test, in its order.
    """
    assert_simulates(student, x_test, trials, seed)


@question("squared_bias", points=3)
@pytest.mark.parametrize(
    ("predictions", "truth", "bias"),
    [
        ([[1, -1]], [0, 0], 1.0),
        ([[-3], [3]], [0], 0.0),
        ([[0, 1], [1, 6]], [0, 0], 6.25),
        ([[0], [0], [9]], [1], 4.0),
        ([[0], [0.001]], [0], 2.5e-7),
    ],
)
def test_what_cancels_in_the_bias(student, predictions, truth, bias):
    """Errors cancel between models, but not between test points.

    Average over the models, then square, then average over the points.
    """
    assert_same(student.squared_bias(np.array(predictions), np.array(truth)), bias)


@question("squared_bias", points=5)
@settings(max_examples=60)
@given(tables())
def test_bias_is_the_error_without_the_variance(student, reference, table):
    """The squared bias and the variance add up to the mean squared error."""
    predictions, truth = table
    bias = np.mean((predictions - truth) ** 2.0) - reference.model_variance(predictions)
    assert_same(student.squared_bias(predictions, truth), bias, abs=rounding(predictions))


@question("model_variance", points=3)
@pytest.mark.parametrize(
    ("predictions", "variance"),
    [([[1, -7, 4]], 0.0), ([[0], [1]], 0.25), ([[0], [0.001]], 2.5e-7), ([[0, 10], [2, 16]], 5.0)],
)
def test_variance_at_the_edges(student, predictions, variance):
    """One model, one test point, and a square table.

    The variance is between models, and divides by their number.
    """
    assert_same(student.model_variance(np.array(predictions)), variance)


@question("model_variance", points=5)
@settings(max_examples=60)
@given(tables())
def test_variance_is_the_error_without_the_bias(student, reference, table):
    """The variance and the squared bias add up to the mean squared error."""
    predictions, _ = table
    truth = predictions[0]
    variance = np.mean((predictions - truth) ** 2.0) - reference.squared_bias(predictions, truth)
    assert_same(student.model_variance(predictions), variance, abs=rounding(predictions))


@question("irreducible_error", points=3)
@pytest.mark.parametrize("x", [[4], [0.5, -0.5, 2.0], [0.5, 0.5 + 1e-12], [1e6, 1e6 - 1]])
def test_noise_needs_a_repeat(student, x):
    """Distinct x values give a ValueError, however close they are, and one repeat gives an estimate.

    A group of one adds nothing to the sum, and nothing to the divisor.
    """
    y = 10 * np.arange(len(x))
    with pytest.raises(ValueError):
        student.irreducible_error(np.array(x), y)
    assert_same(student.irreducible_error(np.array([*x, x[0]]), np.append(y, 3)), 4.5)


@question("irreducible_error", points=5)
@settings(max_examples=60)
@given(repeated_measurements())
@example((np.array([2, 2, 2]), np.array([5, 5, 5])))
@example((np.array([2, 2]), np.array([0, 0.001])))
def test_noise_of_any_measurements(student, reference, sample):
    """Groups of any sizes, in any order.

    Pool the squares of all groups, and divide once.
    """
    assert_same(
        student.irreducible_error(*sample), reference.irreducible_error(*sample), abs=rounding(sample[1])
    )


@question("expected_loss", points=5)
@pytest.mark.parametrize(("predict", "f", "noise_sd"), LOSS_CASES)
def test_loss_is_near_its_expectation(student, predict, f, noise_sd):
    """The estimate is within 7 standard errors of the true expected loss.

    Draw x from -1 to 1, and compare the predictions with the noisy labels.
    """
    loss, margin = loss_and_margin(predict, f, noise_sd)
    assert_same(student.expected_loss(predict, f, noise_sd, LOSS_SIZE, 5), loss, abs=margin)


@question("expected_loss", points=3)
@settings(max_examples=10)
@given(st.lists(seeds, min_size=2, max_size=2, unique=True), st.integers(1, 20))
@example([0, 1], 1)
def test_the_seed_decides_the_examples(student, pair, n):
    """The loss is the mean over n examples, which the seed decides.

    0 is a seed like any other.
    """

    def points_tried(n, seed):
        predict = Spy(ramp)
        loss = as_number(student.expected_loss(predict, wave, 0.0, n, seed))
        x = np.array([value for call in predict.calls for value in np.ravel(call.args[0])], dtype=float)
        assert len(set(x)) <= n <= len(x), f"You asked for predictions at {len(x)} points, and n is {n}."
        assert_same(
            loss, np.mean((ramp(x) - wave(x)) ** 2), "With no noise, this is the loss at your points."
        )
        return np.unique(x)

    assert not same(*(points_tried(20, seed) for seed in pair)), "Two seeds gave the same x values."
    assert same(points_tried(n, pair[0]), points_tried(n, pair[0])), "The same seed gave other x values."
    first, other, again = (
        [as_number(student.expected_loss(wave, wave, 0.5, size, seed)) for size in (1, 2, 3)]
        for seed in [*pair, pair[0]]
    )
    assert_same(again, first, "The same seed gave other noise.")
    # Adding the noise's known variance, in place of drawing it, is a better estimate still.
    assert first != other or same(first, [0.25] * 3), "Two seeds gave the same noise."


@question("diagnose_fit", points=4)
@pytest.mark.parametrize(("target", "step"), [(1.0, 0.5), (0.3, 1e-12), (900_000.0, 1.0)])
def test_verdicts_around_the_target(student, target, step):
    """Each error just below, at and just above the target.

    An error equal to the target is acceptable. The training error is looked at first.
    """
    errors = target + step * np.array([-1, 0, 1])
    verdicts = ["good", "good", "overfit"] * 2 + ["underfit"] * 3
    assert_same(student.diagnose_fit(np.repeat(errors, 3), np.tile(errors, 3), target), verdicts)


@question("diagnose_fit", points=4)
@settings(max_examples=50)
@given(vectors(min_size=2, max_size=60).map(np.abs), st.integers(0, 59))
def test_verdicts_of_any_curves(student, reference, errors, row):
    """Each model is judged by its own two errors, whatever the shape of the curves."""
    train, test = errors[: len(errors) // 2 * 2].reshape(2, -1)
    target = float(errors[row % len(errors)])
    assert_same(student.diagnose_fit(train, test, target), reference.diagnose_fit(train, test, target))

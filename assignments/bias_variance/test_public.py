"""The handout's worked examples, and one simple property of each function."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import as_array, as_list, as_number, assert_same, question

PREDICTIONS = np.array([[1.0, 0.0], [2.0, 4.0], [2.0, 4.0], [3.0, 4.0]])
TRUTH = np.array([1.0, 5.0])
REPEATED_X, REPEATED_Y = np.array([0.0, 1, 0, 1, 1, 2, 1]), np.array([1.0, 3, 3, 5, 3, 9, 5])

seeds = st.integers(0, 1_000_000)
shifts = st.integers(-5, 5)


def wave(x):
    return np.sin(np.pi * np.asarray(x, dtype=float))


def raised_wave(x):
    return wave(x) + 3


def fit_mean(x, y):
    return lambda points: np.mean(y) + 0 * np.asarray(points, dtype=float)


@question("sample_dataset", points=1)
def test_no_noise(student):
    """With no noise, x lies from -1 to 1 and y is f(x)."""
    x, y = as_array(student.sample_dataset(wave, 20, 0.0, 1), (2, 20))
    assert np.abs(x).max() <= 1, "An x value lies outside the range from -1 to 1."
    assert_same(y, wave(x), "These are your labels.", abs=1e-6)


@question("sample_dataset", points=1)
@settings(max_examples=10)
@given(seeds)
def test_a_seed_repeats_its_data_set(student, seed):
    """The same seed gives the same data set."""
    first = as_array(student.sample_dataset(wave, 3, 0.5, seed), (2, 3))
    assert_same(student.sample_dataset(wave, 3, 0.5, seed), first, "The second call gave other data.")


@question("simulate", points=1)
def test_three_trials(student):
    """Three data sets with mean labels 1, 2 and 3 give three rows of constant predictions."""
    labels = iter(range(1, 1000))

    def draw():
        return np.array([-0.5, 0.5]), np.array([-1.0, 1.0]) + next(labels)

    table = as_array(student.simulate(draw, fit_mean, np.array([0.0, 0.25]), 3), (3, 2))
    assert_same(sorted(table.tolist()), [[1.0, 1.0], [2.0, 2.0], [3.0, 3.0]])


@question("simulate", points=1)
@settings(max_examples=10)
@given(st.integers(1, 4), st.integers(1, 4))
def test_shape_of_the_table(student, trials, points):
    """The table has a row for each trial, and a column for each test point."""
    table = student.simulate(lambda: (REPEATED_X, REPEATED_Y), fit_mean, np.linspace(-1, 1, points), trials)
    assert_same(table, np.full((trials, points), REPEATED_Y.mean()))


@question("squared_bias", points=1)
def test_squared_bias_of_the_example(student):
    """The example's squared bias is 2.5."""
    assert_same(student.squared_bias(PREDICTIONS, TRUTH), 2.5)


@question("squared_bias", points=1)
@settings(max_examples=10)
@given(shifts)
def test_bias_of_shifted_predictions(student, shift):
    """Models that all miss the truth by c have a squared bias of c ** 2."""
    assert_same(student.squared_bias(np.array([TRUTH + shift] * 3), TRUTH), float(shift**2))


@question("model_variance", points=1)
def test_variance_of_the_example(student):
    """The example's variance is 1.75."""
    assert_same(student.model_variance(PREDICTIONS), 1.75)


@question("model_variance", points=1)
@settings(max_examples=10)
@given(shifts, shifts)
def test_models_that_agree_have_no_variance(student, first, second):
    """Models that all agree have no variance, however much their predictions differ from point to point."""
    assert_same(student.model_variance(np.array([[first, second]] * 3)), 0.0)


@question("irreducible_error", points=1)
def test_noise_of_the_example(student):
    """The example's estimate is 1.5, and there is none when no x value repeats."""
    assert_same(student.irreducible_error(REPEATED_X, REPEATED_Y), 1.5)
    with pytest.raises(ValueError):
        student.irreducible_error(np.arange(7.0), REPEATED_Y)


@question("irreducible_error", points=1)
@settings(max_examples=10)
@given(shifts)
def test_noise_does_not_depend_on_f(student, slope):
    """Adding a function of x to the labels leaves the estimate as it was."""
    before = as_number(student.irreducible_error(REPEATED_X, REPEATED_Y))
    assert_same(student.irreducible_error(REPEATED_X, REPEATED_Y + slope * REPEATED_X), before)


@question("expected_loss", points=1)
def test_loss_of_a_raised_wave(student):
    """With no noise, a model that is always 3 too high has a loss of 9."""
    assert_same(student.expected_loss(raised_wave, wave, 0.0, 20, 1), 9.0)


@question("expected_loss", points=1)
@settings(max_examples=10)
@given(seeds)
def test_a_seed_repeats_its_loss(student, seed):
    """Noise gives even f itself a loss, and the same seed gives the same loss."""
    first = as_number(student.expected_loss(wave, wave, 1.0, 20, seed))
    assert first > 0, "The labels are noisy, so no model has a loss of 0."
    assert_same(student.expected_loss(wave, wave, 1.0, 20, seed), first, "The second call gave another loss.")


@question("diagnose_fit", points=1)
def test_verdicts_of_the_example(student):
    """The handout's five verdicts."""
    train, test = np.array([0.6, 0.3, 0.1, 0.08, 0.01]), np.array([0.7, 0.4, 0.15, 0.2, 2.5])
    assert_same(student.diagnose_fit(train, test, 0.2), ["underfit", "underfit", "good", "good", "overfit"])


@question("diagnose_fit", points=1)
@settings(max_examples=10)
@given(st.lists(st.integers(0, 9), min_size=1, max_size=5).map(np.array))
def test_equal_curves_never_overfit(student, errors):
    """There is a verdict for each model, and none overfits when the two curves are equal."""
    verdicts = as_list(student.diagnose_fit(errors, errors.copy(), 4.5), length=len(errors))
    assert set(map(str, verdicts)) <= {"underfit", "good"}, f"Your verdicts are {verdicts}."

"""Fits get well-conditioned data, on which every sound way of solving a linear system agrees."""

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from test_public import assert_same_curve

from autograder import assert_same, generators, paired_arrays, question, vectors

# Rounding errors of 1e-16 grow by at most this factor, to 1e-10, against a tolerance of 1e-6.
WORST_CONDITION = 1e6

sizes = st.integers(1, 4) | st.integers(1, 60)
degrees = st.integers(0, 6)
penalties = st.sampled_from([1.0, 0.001, 0.3, 100.0])
weights = vectors(max_size=7, dtypes=[np.float64], bound=100)


def is_well_conditioned(x, degree, lam=0.0):
    features = np.vander(x, degree + 1, increasing=True)
    system = features.T @ features + len(x) * lam * np.diag(np.arange(degree + 1) > 0)
    return np.linalg.cond(system) < WORST_CONDITION


@st.composite
def samples(draw, distinct=1, scales=(3, 1e6, 1e-3)):
    """Unsorted `(x, y)` with at least `distinct` well-spaced x values, and some of them repeated."""
    n, whole_x, whole_y = distinct - 1 + draw(sizes), draw(st.booleans()), draw(st.booleans())
    scale, rng = draw(st.sampled_from(scales)), draw(generators())
    if whole_x and distinct <= 5:
        grid = np.arange(-2, 3)
    else:
        grid = np.round(np.linspace(-1.2, 1.4, max(distinct, rng.integers(2, 30))), 2)
    spaced = grid[np.linspace(0, len(grid) - 1, distinct).astype(int)]
    x = rng.permutation(np.append(spaced, rng.choice(grid, min(n, 60) - distinct)))
    y = scale * np.round(rng.uniform(-1, 1, len(x)), 2)
    return x, y.astype(np.int64) if whole_y and scale > 1 else y


@st.composite
def fits(draw, **options):
    """`(x, y, degree)` that has one clear least-squares solution."""
    degree = draw(degrees)
    x, y = draw(samples(degree + 1, **options))
    assume(is_well_conditioned(x, degree))
    return x, y, degree


@st.composite
def networks(draw):
    units, rng = draw(st.integers(1, 5)), draw(generators())
    return round(rng.uniform(-2, 2), 1), *np.round(rng.uniform(-2, 2, (3, units)), 1)


STEEP = (-1.0, np.array([3.0, 0.5]), np.array([900.0, -2000.0]), np.array([0.5, -100.0]))
SQUARE = (0.25, np.array([1.0, -2.0, 0.5]), np.array([0.5, 1.5, -1.0]), np.array([0.0, -0.5, 2.0]))
THREE_POINTS = (np.array([2, -1, 0]), np.array([1, 3, -2]))


@question("fit_line", points=5)
@settings(max_examples=50)
@given(samples(2), st.sampled_from([0, 20, -7]))
@example((np.array([3, 1]), np.array([0, 1])), 0)
@example((np.array([0.0, 0.125, 0.0]), np.array([4.0, 4.0, 4.0])), 0)
def test_line_of_any_points(student, sample, shift):
    """The least-squares line of any points.

    The line need not pass through the origin or any point, and integers may have a fractional slope.
    """
    x, y = sample[0] + shift, sample[1]
    assert_same_curve(student.fit_line(x, y), np.polyfit(x, y, 1)[::-1], y, at=x)


@question("fit_line", points=3)
@pytest.mark.parametrize("x", [[3], [0.0, 0.0], [-2, -2, -2], [1.5] * 8, [0.1] * 3, [0.7] * 7])
def test_a_line_needs_two_x_values(student, x):
    """One x value gives a ValueError, and one more gives a line.

    NumPy does not raise when it divides by 0, and a mean is rounded: compare the values of x themselves.
    """
    with pytest.raises(ValueError):
        student.fit_line(np.array(x), np.arange(len(x)))
    y = np.array([1] * len(x) + [3])
    assert_same_curve(student.fit_line(np.array([*x, x[0] + 1]), y), [1 - 2 * x[0], 2], y)


@question("polynomial_features", points=3)
@pytest.mark.parametrize(
    ("x", "degree", "features"),
    [
        ([0.0, -2.5], 0, [[1], [1]]),
        ([-3], 5, [[1, -3, 9, -27, 81, -243]]),
        ([0.5, 0.0, 0.5], 2, [[1, 0.5, 0.25], [1, 0, 0], [1, 0.5, 0.25]]),
    ],
)
def test_features_at_the_edges(student, x, degree, features):
    """Degree 0, a single point, and a square table.

    The result always has two dimensions, and 0 ** 0 is 1.
    """
    assert_same(student.polynomial_features(np.array(x), degree), np.array(features, dtype=float))


@question("polynomial_features", points=5)
@settings(max_examples=50)
@given(vectors(max_size=60, bound=100), degrees)
def test_features_of_any_points(student, x, degree):
    """Column j holds x ** j, for any x and degree."""
    assert_same(student.polynomial_features(x, degree), x[:, None] ** np.arange(degree + 1.0))


@question("predict", points=3)
@pytest.mark.parametrize(
    ("w", "x", "values"),
    [
        ([2.5], [7, 0, -1], [2.5] * 3),
        ([0.5, 0.25], [1, 2], [0.75, 1.0]),
        ([0.0, 0.0, 1.0, 0.0], [-3.0], [9.0]),
    ],
)
def test_predictions_at_the_edges(student, w, x, values):
    """A constant polynomial, integer points, and a single point.

    There is one prediction for each x, and it may be fractional even when x is not.
    """
    assert_same(student.predict(np.array(w), np.array(x)), values)


@question("predict", points=5)
@settings(max_examples=50)
@given(weights, vectors(max_size=60, bound=10))
def test_predictions_of_any_polynomial(student, w, x):
    """Any polynomial at any points."""
    # Where large terms cancel, the order of adding them shows.
    rounding = 1e-13 * np.polyval(np.abs(w[::-1]), np.abs(x).max())
    assert_same(student.predict(w, x), np.polyval(w[::-1], x), abs=1e-8 + rounding)


@question("regularised_cost", points=3)
@pytest.mark.parametrize(
    ("w", "lam", "cost"),
    [([5.0], 100.0, 23.0), ([-2.0, -3.0, 2.0], 0.0, 1 / 3), ([-2.0, -3.0, 2.0], 2.0, 26 + 1 / 3)],
)
def test_the_two_parts_of_the_cost(student, w, lam, cost):
    """The error alone, and the error with its penalty.

    The penalty leaves out w[0], and is not divided by n or by 2.
    """
    assert_same(student.regularised_cost(np.array(w), *THREE_POINTS, lam), cost)


@question("regularised_cost", points=5)
@settings(max_examples=50)
@given(weights, samples(), st.just(0.0) | penalties)
def test_cost_of_any_polynomial(student, reference, w, sample, lam):
    """The cost of any polynomial on any data."""
    assert_same(student.regularised_cost(w, *sample, lam), reference.regularised_cost(w, *sample, lam))


@question("fit_polynomial", points=4)
@settings(max_examples=40)
@given(fits())
@example((np.array([4]), np.array([7]), 0))
@example((*THREE_POINTS, 2))
def test_least_squares(student, case):
    """With no penalty, the fit is the least-squares polynomial.

    The degree may be 0, and there may be just as many points as weights.
    """
    x, y, degree = case
    assert_same_curve(student.fit_polynomial(x, y, degree), np.polyfit(x, y, degree)[::-1], y, at=x)


@question("fit_polynomial", points=4)
@settings(max_examples=40)
@given(samples(), degrees, penalties)
@example(THREE_POINTS, 5, 0.3)
@example(THREE_POINTS, 0, 100.0)
@example(THREE_POINTS, 1, 0.001)
def test_ridge(student, reference, sample, degree, lam):
    """With a penalty, the fit minimises J, even with fewer points than weights.

    E is a mean, so lambda is multiplied by n. The intercept is not penalised.
    """
    x, y = sample
    assume(is_well_conditioned(x, degree, lam))
    assert_same_curve(
        student.fit_polynomial(x, y, degree, lam), reference.fit_polynomial(x, y, degree, lam), y
    )


@question("error_curves", points=3)
@pytest.mark.parametrize("max_degree", [0, 1, 2])
def test_curves_with_one_test_point(student, max_degree):
    """Both curves run from degree 0 up to and including the last, even with one test point."""
    curves = np.array([[2, 2, 0], [1, 1, 121]], dtype=float)[:, : max_degree + 1]
    train = np.array([-1, 0, 1]), np.array([3, 0, 3])
    assert_same(student.error_curves(*train, np.array([2]), np.array([1]), max_degree), curves)


@question("error_curves", points=5)
@settings(max_examples=30)
@given(fits(scales=[3]), samples(scales=[3]))
def test_curves_of_any_data(student, reference, case, test):
    """Both curves, for any training and test sets.

    Fit to the training set only, and divide each sum of squares by the size of its own set.
    """
    x, y, max_degree = case
    found = student.error_curves(x, y, *test, max_degree)
    assert_same(found, reference.error_curves(x, y, *test, max_degree), abs=1e-7)


@question("network_forward", points=3)
def test_forward_with_saturated_units(student):
    """Units whose input is far from 0 give exactly 1 or -1.

    exp overflows at about 710. The library's tanh does not.
    """
    assert_same(student.network_forward(*STEEP, np.array([2, -1])), [1.5, -3.5])


@question("network_forward", points=5)
@settings(max_examples=50)
@given(networks(), vectors(max_size=60, bound=3))
@example(SQUARE, THREE_POINTS[0])
def test_forward_of_any_network(student, reference, network, x):
    """Any network at any points.

    Every unit sees every x, also when there are as many units as points.
    """
    assert_same(student.network_forward(*network, x), reference.network_forward(*network, x))


@question("network_cost", points=3)
@pytest.mark.parametrize(("lam", "cost"), [(0.0, 1.25), (0.001, 4811.25925)])
def test_the_two_parts_of_the_network_cost(student, lam, cost):
    """The error alone, and the error with weight decay.

    Both w and v are penalised, and neither w0 nor b.
    """
    assert_same(student.network_cost(*STEEP, np.array([2, -1]), np.array([2, -2]), lam), cost)


@question("network_cost", points=5)
@settings(max_examples=50)
@given(networks(), paired_arrays(max_size=60, bound=1000), st.just(0.0) | penalties)
@example(SQUARE, THREE_POINTS, 0.3)
def test_cost_of_any_network(student, reference, network, sample, lam):
    """The cost of any network on any data."""
    assert_same(student.network_cost(*network, *sample, lam), reference.network_cost(*network, *sample, lam))


def assert_numerical_gradient(student, reference, network, x, y, lam):
    """Central differences with this step are within 1e-6 for the sizes tested here."""
    step, parameters = 1e-5, np.hstack(network)

    def cost(flat):
        return reference.network_cost(flat[0], *flat[1:].reshape(3, -1), x, y, lam)

    nudges = step * np.eye(len(parameters))
    slopes = np.array([cost(parameters + nudge) - cost(parameters - nudge) for nudge in nudges]) / (2 * step)
    expected = slopes[0], *slopes[1:].reshape(3, -1)
    assert_same(student.network_gradient(*network, x, y, lam), expected, rel=2e-6, abs=2e-5)


@question("network_gradient", points=4)
@settings(max_examples=15)
@given(networks(), samples(scales=[3]))
@example(SQUARE, THREE_POINTS)
@example(STEEP, THREE_POINTS)
def test_gradient_of_the_error(student, reference, network, sample):
    """With no penalty, the gradient agrees with central differences.

    E is a mean of squares, so a factor 2 / n is in every derivative.
    """
    assert_numerical_gradient(student, reference, network, *sample, 0.0)


@question("network_gradient", points=4)
@settings(max_examples=15)
@given(networks(), samples(scales=[3]), penalties)
@example(SQUARE, THREE_POINTS, 0.3)
def test_gradient_with_weight_decay(student, reference, network, sample, lam):
    """With weight decay, the gradient agrees with central differences.

    The penalty adds to d_w and d_v only.
    """
    assert_numerical_gradient(student, reference, network, *sample, lam)

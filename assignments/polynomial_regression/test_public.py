"""The handout's worked examples, and one simple property of each function."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import as_array, as_list, as_number, assert_same, question

X, Y = np.array([-1.0, 0.0, 1.0, 2.0]), np.array([1.0, 0.0, 2.0, 5.0])
X_TEST, Y_TEST = np.array([-0.5, 1.5]), np.array([0.5, 3.0])
ONE_UNIT = (0.5, np.array([2.0]), np.array([1.0]), np.array([-2.0]))
TWO_UNITS = (0.5, np.array([2.0, -1.0]), np.array([1.0, 0.5]), np.array([-2.0, 0.25]))
TWO = np.array([2.0])
PROBES = np.linspace(-1, 1, 7)

halves = st.integers(-6, 6).map(lambda number: number / 2)


def arrays(size):
    return st.lists(halves, min_size=size, max_size=size).map(np.array)


def assert_same_curve(found, expected, y, at=PROBES):
    """Rounding moves weights far more than predictions, so this compares predictions."""
    weights = as_array(found, (len(expected),))
    curves = [np.polyval(w[::-1], at) for w in (weights, expected)]
    if not np.abs(curves[0] - curves[1]).max() <= 1e-6 * np.abs(y).max() + 1e-8:
        assert_same(found, np.array(expected, dtype=float), "These weights give another curve.", rel=0, abs=0)


@question("fit_line", points=1)
def test_line_of_the_example(student):
    """The example's line is 1.3 + 1.4 x, and points above one another have none."""
    assert_same_curve(student.fit_line(X, Y), [1.3, 1.4], Y)
    with pytest.raises(ValueError):
        student.fit_line(np.full(4, 2.0), Y)


@question("fit_line", points=1)
@settings(max_examples=10)
@given(halves, halves)
def test_points_on_a_line_give_that_line(student, w0, w1):
    """Points that lie on a line give back that line."""
    y = w0 + w1 * X
    assert_same_curve(student.fit_line(X, y), [w0, w1], y)


@question("polynomial_features", points=1)
def test_features_of_the_example(student):
    """The example's features of degree 2."""
    assert_same(student.polynomial_features(X, 2), [[1.0, -1, 1], [1, 0, 0], [1, 1, 1], [1, 2, 4]])


@question("polynomial_features", points=1)
@settings(max_examples=10)
@given(arrays(3), st.integers(1, 6))
def test_features_start_with_one_and_x(student, x, degree):
    """There are degree + 1 columns, and the first two are 1 and x."""
    features = as_array(student.polynomial_features(x, degree), (len(x), degree + 1))
    assert_same(features[:, :2], [[1.0, value] for value in x])


@question("predict", points=1)
def test_predictions_of_the_example(student):
    """The values of 0.3 + 0.4 x + x ** 2 at the example's points."""
    assert_same(student.predict(np.array([0.3, 0.4, 1.0]), X), [0.9, 0.3, 1.7, 5.1])


@question("predict", points=1)
@settings(max_examples=10)
@given(st.integers(1, 7).flatmap(arrays))
def test_predictions_at_zero_and_one(student, w):
    """A polynomial is w[0] at 0, and the sum of its weights at 1."""
    assert_same(student.predict(w, np.array([0.0, 1.0])), [w[0], w.sum()])


@question("regularised_cost", points=1)
@pytest.mark.parametrize(("w", "lam", "cost"), [([1.3, 1.4], 0.5, 2.03), ([1.5, 1.0], 0.5, 1.75)])
def test_costs_of_the_example(student, w, lam, cost):
    """The example's two lines cost 2.03 and 1.75."""
    assert_same(student.regularised_cost(np.array(w), X, Y, lam), cost)


@question("regularised_cost", points=1)
@settings(max_examples=10)
@given(arrays(3))
def test_the_penalty_never_lowers_the_cost(student, w):
    """A larger lambda never lowers the cost."""
    low, high = (as_number(student.regularised_cost(w, X, Y, lam)) for lam in (0.0, 2.0))
    assert 0 < low <= high + 1e-8, f"The cost is {low} with lam = 0, and {high} with lam = 2."


@question("fit_polynomial", points=1)
def test_fits_of_the_example(student):
    """The example's least-squares parabola, and its ridge line."""
    assert_same_curve(student.fit_polynomial(X, Y, 2), [0.3, 0.4, 1.0], Y)
    assert_same_curve(student.fit_polynomial(X, Y, 1, 0.5), [1.5, 1.0], Y)


@question("fit_polynomial", points=1)
@settings(max_examples=10)
@given(arrays(4))
def test_a_cubic_passes_through_four_points(student, y):
    """With no penalty, a cubic passes through any four points."""
    w = as_array(student.fit_polynomial(X, y, 3, 0.0), (4,))
    assert_same(np.polyval(w[::-1], X), y, "These are your cubic's values at x.", abs=1e-5)


@question("error_curves", points=1)
def test_curves_of_the_example(student):
    """The handout's table of training and test errors."""
    curves = [3.5, 1.05, 0.05, 0.0], [1.625, 0.085, 0.0225, 0.25]
    assert_same(student.error_curves(X, Y, X_TEST, Y_TEST, 3), curves)


@question("error_curves", points=1)
@settings(max_examples=10)
@given(arrays(4))
def test_training_error_never_rises(student, y):
    """The training error never rises with the degree."""
    train_errors, _ = as_array(student.error_curves(X, y, X_TEST, Y_TEST, 2), (2, 3))
    assert (np.diff(train_errors) <= 1e-5).all(), f"Your training errors are {train_errors}."


@question("network_forward", points=1)
def test_forward_of_the_example(student):
    """The example's network, and one with two units."""
    assert_same(student.network_forward(*ONE_UNIT, TWO), [0.5])
    assert_same(student.network_forward(*TWO_UNITS, X), [-1.24519084, -1.67297382, -1.65833726, -0.34828364])


@question("network_forward", points=1)
@settings(max_examples=10)
@given(arrays(2), arrays(2))
def test_forward_is_odd_without_offsets(student, w, v):
    """With w0 and b at 0, the output at -x is minus the output at x."""
    outputs = as_array(student.network_forward(0.0, w, v, np.zeros(2), X), (4,))
    assert_same(student.network_forward(0.0, w, v, np.zeros(2), -X), -outputs, abs=1e-6)


@question("network_cost", points=1)
def test_network_cost_of_the_example(student):
    """The example's network, and one with two units."""
    assert_same(student.network_cost(*ONE_UNIT, TWO, TWO, 0.1), 2.75)
    assert_same(student.network_cost(*TWO_UNITS, X, Y, 0.1), 13.08182319)


@question("network_cost", points=1)
@settings(max_examples=10)
@given(halves, arrays(2))
def test_offsets_are_not_penalised(student, w0, b):
    """With w and v at 0, and every label w0 + 3, the cost is 9 whatever w0 and b are."""
    assert_same(student.network_cost(w0, np.zeros(2), np.zeros(2), b, X, np.full(4, w0 + 3), 1.0), 9.0)


@question("network_gradient", points=1)
def test_gradient_of_the_example(student):
    """The example's network, and one with two units."""
    assert_same(student.network_gradient(*ONE_UNIT, TWO, TWO, 0.1), (-3.0, [0.4], [-11.8], [-6.0]), abs=1e-5)
    gradient = (-6.462393, [3.716525, -3.560152], [-12.010824, 1.635738], [-7.02504, 3.682692])
    assert_same(student.network_gradient(*TWO_UNITS, X, Y, 0.1), gradient, abs=1e-5)


@question("network_gradient", points=1)
@settings(max_examples=10)
@given(arrays(2), arrays(2))
def test_silent_units_have_no_gradient(student, v, b):
    """With w at 0 and no penalty, the cost does not depend on v or b."""
    gradient = as_list(student.network_gradient(1.0, np.zeros(2), v, b, X, Y, 0.0), length=4)
    assert_same(gradient[2:], np.zeros((2, 2)), "These are your d_v and d_b.", abs=1e-5)

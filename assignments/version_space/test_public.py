"""The handout's ten cars, and one simple property of each function."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import as_array, as_number, assert_same, generators, question, same

CARS = np.loadtxt(Path(__file__).parent / "data" / "cars.csv", delimiter=",", skiprows=1, dtype=np.int64)
CARS_X, KINDS = CARS[:, :2], CARS[:, 2]
FAMILY = np.array([1, 0, 1, 0, 1, 0, 0, 1, 0, 0])
GUESS = (25, 45, 80, 170)


@st.composite
def labelled_cars(draw):
    """A rectangle, cars within it, and labels of which the first is positive."""
    n, rng = draw(st.integers(1, 8)), draw(generators())
    p1, p2 = sorted(rng.integers(5, 60, 2).tolist())
    e1, e2 = sorted(rng.integers(40, 250, 2).tolist())
    X = rng.integers([p1, e1], [p2, e2], (n, 2), endpoint=True)
    return (p1, p2, e1, e2), X, np.append(1, rng.integers(0, 2, n - 1))


@question("classify", points=1)
def test_classify_the_ten_cars(student):
    """The handout's first rectangle holds rows 2, 4, 6 and 7.

    Return the numbers 0 and 1, not False and True.
    """
    assert_same(student.classify(GUESS, CARS_X), [0, 0, 1, 0, 1, 0, 1, 1, 0, 0])


@question("classify", points=1)
@settings(max_examples=15)
@given(labelled_cars())
def test_corners_are_inside(student, case):
    """A corner is inside the rectangle, and a car one step beyond it is not."""
    (p1, p2, e1, e2), _, _ = case
    X = np.array([[p1, e1], [p1 - 1, e1], [p2, e2], [p2, e2 + 1]])
    assert_same(student.classify((p1, p2, e1, e2), X), [1, 0, 1, 0])


@question("empirical_error", points=1)
def test_error_on_the_ten_cars(student):
    """The handout's first rectangle gets 2 of the 10 cars wrong."""
    assert_same(student.empirical_error(GUESS, CARS_X, FAMILY), 0.2)


@question("empirical_error", points=1)
@settings(max_examples=15)
@given(labelled_cars())
def test_opposite_labels_give_the_opposite_error(student, case):
    """Flipping every label turns an error of E into 1 - E."""
    rectangle, X, y = case
    error = as_number(student.empirical_error(rectangle, X, y))
    assert_same(student.empirical_error(rectangle, X, 1 - y), 1 - error, abs=1e-6)


@question("in_version_space", points=1)
@pytest.mark.parametrize(
    ("rectangle", "consistent"), [((20, 40, 60, 150), True), (GUESS, False), ((22, 34, 90, 130), True)]
)
def test_version_space_of_the_ten_cars(student, rectangle, consistent):
    """S and a somewhat larger rectangle are in the version space, and the handout's first one is not."""
    assert_same(student.in_version_space(rectangle, CARS_X, FAMILY), consistent)


@question("in_version_space", points=1)
@settings(max_examples=15)
@given(labelled_cars())
def test_a_contradiction_empties_the_version_space(student, case):
    """No rectangle is consistent when one car carries both labels."""
    rectangle, X, y = case
    assert_same(student.in_version_space(rectangle, np.vstack([X, X[:1]]), np.append(y, 0)), False)


@question("most_specific", points=1)
def test_s_of_the_ten_cars(student):
    """S is (22, 34, 90, 130) for the ten cars, and undefined with no positive example."""
    assert_same(student.most_specific(CARS_X, FAMILY), (22, 34, 90, 130))
    with pytest.raises(ValueError):
        student.most_specific(CARS_X, np.zeros_like(FAMILY))


@question("most_specific", points=1)
@settings(max_examples=15)
@given(labelled_cars())
def test_s_ignores_negative_examples(student, case):
    """Dropping the negative examples leaves S as it was."""
    _, X, y = case
    without = as_array(student.most_specific(X[y == 1], y[y == 1]), (4,))
    assert_same(student.most_specific(X, y), without)


@question("most_general", points=1)
def test_g_of_the_ten_cars(student):
    """Either of the handout's two rectangles is a G for the ten cars."""
    found = student.most_general(CARS_X, FAMILY, (0, 60, 0, 250))
    assert same(found, (13, 51, 51, 159)) or same(found, (13, 41, 51, 199)), (
        "The two right answers are (13, 51, 51, 159) and (13, 41, 51, 199)."
    )


@question("most_general", points=1)
@settings(max_examples=15)
@given(labelled_cars())
def test_g_fills_the_bounds(student, case):
    """With no negative example, G is the whole of the bounds."""
    bounds, X, y = case
    assert_same(student.most_general(X, np.ones_like(y), bounds), bounds)


@question("one_vs_rest", points=1)
def test_three_kinds_of_car(student):
    """The three kinds of car give three two-class problems."""
    economy, premium = [0, 1, 0, 0, 0, 1, 0, 0, 1, 0], [0, 0, 0, 1, 0, 0, 1, 0, 0, 1]
    assert_same(student.one_vs_rest(KINDS, 3), [economy, FAMILY, premium])


@question("one_vs_rest", points=1)
@settings(max_examples=15)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=6))
def test_each_example_is_positive_once(student, labels):
    """There are k problems, and each example is positive in just one."""
    problems = as_array(student.one_vs_rest(np.array(labels), 4), (4, len(labels)))
    assert_same(problems.sum(axis=0), [1] * len(labels), "These are the sums over your k problems.")

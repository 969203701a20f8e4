"""Coordinates mostly come from a small grid, so that cars often lie on edges and on each other."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder import as_integer, as_list, assert_same, generators, question

RANGES = [(1, 4), (0, 9), (-4, 4), (-30, -10), (10, 250), (-500, 500)]
OUTWARD = {"lowest price": -1, "highest price": 1, "lowest power": -1, "highest power": 1}


def holds(rectangle, X):
    p1, p2, e1, e2 = rectangle
    return ((p1, e1) <= X).all(axis=1) & ((p2, e2) >= X).all(axis=1)


@st.composite
def concepts(draw, flips=(0, 1, 3), min_cars=1):
    """`(rectangle, X, y, bounds)`. The rectangle holds a car, and gives the labels but for a few flips."""
    n = draw(st.integers(min_cars, min_cars + 4) | st.integers(min_cars, 40))
    (p_low, p_high), (e_low, e_high) = draw(st.sampled_from(RANGES)), draw(st.sampled_from(RANGES))
    flipped, rng = draw(st.sampled_from(flips)), draw(generators())
    X = rng.integers([p_low, e_low], [p_high, e_high], (n, 2), endpoint=True)
    price, power = X[rng.integers(0, n, 2)].T.tolist()
    rectangle = (*sorted(price), *sorted(power))
    y = holds(rectangle, X).astype(np.int64)
    y[rng.permutation(n)[:flipped]] ^= 1
    return rectangle, X, y, (p_low, p_high, e_low, e_high)


def with_a_positive(cases):
    return cases.filter(lambda case: case[2].any())


def by_hand(rectangle, positive, negative, bounds=(-500, 500, -500, 500)):
    return (
        rectangle,
        np.array(positive + negative),
        np.array([1] * len(positive) + [0] * len(negative)),
        bounds,
    )


GRID = np.array([(price, power) for price in range(-2, 4) for power in range(5, 11)])
FAR_CORNER = by_hand((499, 500, -500, -499), [(500, -500), (499, -499)], [(498, -499), (500, -498)])
NO_POSITIVE = by_hand((0, 1, 0, 1), [], [(5, 5), (-3, 0)])
ONE_OF_EACH_ERROR = by_hand((0, 2, 0, 2), [(1, 1), (3, 1)], [(2, 2), (7, 7)])
ONE_WRONG_IN_FORTY = by_hand((0, 50, 0, 0), [(price, 0) for price in range(39)], [(50, 0)])


@question("classify", points=3)
@pytest.mark.parametrize(
    "rectangle", [(-1, 2, 6, 8), (0, 0, 6, 9), (-1, 1, 7, 7), (0, 0, 8, 8), (6, 9, 0, 2)]
)
def test_classify_around_every_edge(student, rectangle):
    """Cars on and beside every edge, also of a rectangle that is a line or a point.

    All four edges belong to the rectangle.
    """
    assert_same(student.classify(rectangle, GRID), holds(rectangle, GRID).astype(int))


@question("classify", points=5)
@settings(max_examples=60)
@given(concepts())
@example(FAR_CORNER)
def test_classify_any_cars(student, case):
    """Any rectangle and any cars.

    There may be a single car, and coordinates may be negative.
    """
    rectangle, X, _, _ = case
    assert_same(student.classify(rectangle, X), holds(rectangle, X).astype(int))


@question("empirical_error", points=3)
@pytest.mark.parametrize(
    ("case", "error"), [(ONE_OF_EACH_ERROR, 0.5), (NO_POSITIVE, 0.0), (ONE_WRONG_IN_FORTY, 0.025)]
)
def test_both_kinds_of_error_count(student, case, error):
    """A missed positive and an included negative each count as one error.

    Divide by the number of all examples, and do not round.
    """
    assert_same(student.empirical_error(*case[:3]), error)


@question("empirical_error", points=5)
@settings(max_examples=60)
@given(concepts(flips=(1, 0, 3, 10, 40)))
@example(FAR_CORNER)
def test_error_of_any_rectangle(student, case):
    """The error of any rectangle on any examples.

    A car on an edge is inside, and a repeated car counts each time.
    """
    rectangle, X, y, _ = case
    assert_same(student.empirical_error(rectangle, X, y), np.mean(holds(rectangle, X) != y))


@question("in_version_space", points=4)
@settings(max_examples=25)
@given(concepts(flips=(0,)), st.integers(0, 39))
@example(NO_POSITIVE, 0)
@example(FAR_CORNER, 3)
@example(by_hand((0, 50, 0, 0), [(price, 0) for price in range(39)], [(51, 0)]), 39)
def test_one_wrong_label_is_enough(student, case, row):
    """A consistent rectangle leaves the version space when any one label is flipped.

    Check every row, positive or negative.
    """
    rectangle, X, y, _ = case
    assert_same(student.in_version_space(rectangle, X, y), True)
    flipped = y.copy()
    flipped[row % len(y)] ^= 1
    assert_same(student.in_version_space(rectangle, X, flipped), False)


@question("in_version_space", points=4)
@settings(max_examples=50)
@given(concepts(flips=(0, 2)), st.integers(0, 3))
@example(ONE_OF_EACH_ERROR, 0)
def test_version_space_membership(student, case, margin):
    """Rectangles of any size, in and out of the version space.

    The version space holds every consistent rectangle, not just S and G.
    """
    (p1, p2, e1, e2), X, y, _ = case
    rectangle = (max(p1 - margin, -500), p2, e1, min(e2 + margin, 500))
    assert_same(student.in_version_space(rectangle, X, y), (holds(rectangle, X) == y).all())


@question("most_specific", points=5)
@settings(max_examples=60)
@given(with_a_positive(concepts()))
@example(FAR_CORNER)
@example(by_hand(None, [(0, 0), (4, 4)], [(2, 2)]))
def test_s_is_the_tightest_rectangle(student, reference, case):
    """S is the tightest rectangle round the positive examples.

    Coordinates may be negative, and S is returned even when it holds a negative example.
    """
    _, X, y, _ = case
    assert_same(student.most_specific(X, y), reference.most_specific(X, y))


@question("most_specific", points=3)
@pytest.mark.parametrize("row", [0, 14, 35])
def test_s_needs_one_positive_example(student, row):
    """With one positive example S is a point, and with none there is a ValueError."""
    price, power = GRID[row]
    y = (np.arange(len(GRID)) == row).astype(np.int64)
    assert_same(student.most_specific(GRID, y), (price, price, power, power))
    with pytest.raises(ValueError):
        student.most_specific(GRID, np.zeros_like(y))


def assert_most_general(answer, X, y, bounds):
    """G is not unique, so this checks what defines it."""
    found = [as_integer(side) for side in as_list(answer, length=4)]
    assert holds(found, X[y == 1]).all(), "Your rectangle misses a positive example."
    assert not holds(found, X[y == 0]).any(), "Your rectangle holds a negative example."
    for side, (name, step) in enumerate(OUTWARD.items()):
        room = (bounds[side] - found[side]) * step
        assert room >= 0, f"Your rectangle's {name} is outside the bounds."
        grown = [*found[:side], found[side] + step, *found[side + 1 :]]
        assert room == 0 or holds(grown, X[y == 0]).any(), f"Your rectangle's {name} can still move out."


@question("most_general", points=5)
@settings(max_examples=80)
@given(concepts(flips=(0,), min_cars=2))
@example(FAR_CORNER)
@example(by_hand(None, [(0, 0)], [(-2, -2), (-2, 2), (2, -2), (2, 2)], (-5, 5, -6, 6)))
@example(by_hand(None, [(0, 0)], [(-1, 0), (1, 0), (0, -1), (0, 1)], (-1, 1, -1, 1)))
@example(by_hand(None, [(0, 0)], [(3, 3), (2, 5), (5, 2), (1, 1), (-4, 1), (1, -4)], (-6, 6, -6, 6)))
@example(by_hand(None, [(7, 7)], [], (7, 7, 7, 7)))
@example(by_hand(None, [(-500, -500)], []))
def test_g_is_consistent_and_cannot_grow(student, case):
    """G is consistent, lies within the bounds, and no side of it can move out.

    Once one side has moved, other cars may be in the way of the next. Think of cars beyond a corner of S.
    """
    _, X, y, bounds = case
    assert_most_general(student.most_general(X, y, bounds), X, y, bounds)


@question("most_general", points=3)
@settings(max_examples=40)
@given(with_a_positive(concepts(flips=(1, 2), min_cars=3)))
@example(by_hand(None, [(3, 3)], [(3, 3)], (0, 9, 0, 9)))
@example(by_hand(None, [(0, 0), (4, 4)], [(0, 4)], (0, 9, 0, 9)))
@example(by_hand(None, [(0, 0), (4, 4)], [(2, 3)], (0, 9, 0, 9)))
def test_g_with_noisy_labels(student, reference, case):
    """With noisy labels, the answer is None just when no rectangle is consistent.

    Every consistent rectangle contains S, edges included.
    """
    _, X, y, bounds = case
    answer = student.most_general(X, y, bounds)
    if holds(reference.most_specific(X, y), X[y == 0]).any():
        assert_same(answer, None, "No rectangle is consistent with these examples.")
    else:
        assert_most_general(answer, X, y, bounds)


@question("one_vs_rest", points=3)
@pytest.mark.parametrize(("labels", "k"), [([1, 0], 2), ([2, 0, 2], 3), ([1], 4), ([11, 2, 10, 1], 12)])
def test_every_class_has_its_problem(student, labels, k):
    """There are k problems in class order, even when a class has no examples or k is 2."""
    assert_same(student.one_vs_rest(np.array(labels), k), np.eye(k, dtype=int)[:, labels])


@question("one_vs_rest", points=5)
@settings(max_examples=40)
@given(st.integers(1, 40), st.integers(2, 12), generators().map(lambda rng: rng.random(40)))
def test_one_vs_rest_for_any_labels(student, n, k, shares):
    """Any labels and any number of classes.

    The result has one sequence for each class, not one for each example.
    """
    labels = (shares[:n] * k).astype(np.int64)
    assert_same(student.one_vs_rest(labels, k), np.eye(k, dtype=int)[:, labels])

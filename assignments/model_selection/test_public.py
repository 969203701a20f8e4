"""The handout's worked examples, and one simple property of each answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import Spy, any_order, as_integer, as_list, as_number, assert_same, question

# The first column of every X in these tests is the row's number, by which a spying learner knows it.
X, Y = np.arange(8.0).reshape(8, 1), np.array([3.0, 5, 4, 4, 2, 2, -2, 0])
SPLIT = np.array([0, 1, 6, 7]), np.array([2, 4]), np.array([3, 5])

seeds = st.integers(0, 1_000_000)
labels = st.lists(st.integers(-9, 9).map(float), min_size=8, max_size=8).map(np.array)


def constant(value):
    return lambda X: value + 0 * np.asarray(X, dtype=float)[..., 0]


def fit_zero(X_train, y_train):
    return constant(0.0)


def fit_mean(X_train, y_train):
    return constant(np.mean(y_train))


def mse(y_true, y_pred):
    return float(np.mean((np.ravel(y_true) - np.ravel(y_pred)) ** 2))


def fitted_rows(spy):
    """The row numbers of each training set that a spying learner was given."""
    return [sorted(np.asarray(call.args[0])[:, 0].astype(int).tolist()) for call in spy.calls]


def three_parts(split):
    return [sorted(map(as_integer, as_list(part, ordered=False))) for part in as_list(split, length=3)]


@question("three_way_split", points=1)
def test_eight_rows(student):
    """Eight rows are shared out as 4, 2 and 2."""
    train, validation, test = three_parts(student.three_way_split(8, 1))
    assert_same([len(train), len(validation), len(test)], [4, 2, 2], "These are the sizes of your parts.")
    assert_same(train + validation + test, any_order(range(8)), "These are the rows of all three parts.")


@question("three_way_split", points=1)
@settings(max_examples=10)
@given(seeds)
def test_a_seed_repeats_its_split(student, seed):
    """The same seed gives the same split."""
    first = three_parts(student.three_way_split(12, seed))
    assert_same(three_parts(student.three_way_split(12, seed)), first, "The second call gave another split.")


@question("simplest_best", points=1)
@pytest.mark.parametrize(("tolerance", "index"), [(0.0, 2), (0.125, 1)])
def test_razor_of_the_example(student, tolerance, index):
    """In the example, a tolerance of 0 picks candidate 2, and one of 0.125 candidate 1."""
    errors, complexities = np.array([0.75, 0.375, 0.25, 0.5]), np.array([0, 1, 5, 9])
    assert_same(student.simplest_best(errors, complexities, tolerance), index)


@question("simplest_best", points=1)
@settings(max_examples=10)
@given(st.permutations([1, 2, 4, 8]))
def test_equal_errors_leave_the_simplest(student, complexities):
    """When all errors are equal, the simplest candidate wins, wherever it stands."""
    assert_same(student.simplest_best(np.full(4, 0.5), np.array(complexities), 0.0), complexities.index(1))


@question("holdout_select", points=1)
def test_holdout_of_the_example(student):
    """In the example, learner 1 wins and has a test loss of 2."""
    assert_same(student.holdout_select([fit_zero, fit_mean], mse, X, Y, SPLIT), (1, 2.0))


@question("holdout_select", points=1)
@settings(max_examples=5)
@given(labels)
def test_holdout_with_one_learner(student, y):
    """A lone learner wins, and is scored on the test rows."""
    assert_same(student.holdout_select([fit_zero], mse, X, y, SPLIT), (0, np.mean(y[SPLIT[2]] ** 2)))


@question("repeated_kfold", points=1)
def test_repeats_that_no_shuffle_can_change(student):
    """Two cases in which the shuffle cannot matter: a learner that ignores its data, and folds of one row."""
    assert_same(student.repeated_kfold(fit_zero, mse, X, Y, 2, 3, 1), 9.75)
    assert_same(student.repeated_kfold(fit_mean, mse, X, Y, 8, 1, 1), 300 / 49)


@question("repeated_kfold", points=1)
@settings(max_examples=3)
@given(seeds)
def test_a_seed_repeats_its_score(student, seed):
    """There is one fit for each fold of each repeat, and the same seed gives the same score."""
    spy = Spy(fit_mean)
    first = as_number(student.repeated_kfold(spy, mse, X, Y, 2, 3, seed))
    assert len(spy.calls) == 6, f"You called fit {len(spy.calls)} times for 3 repeats of 2 folds."
    assert_same(
        student.repeated_kfold(spy, mse, X, Y, 2, 3, seed), first, "The second call gave another score."
    )


@question("nested_kfold", points=1)
def test_nested_example(student):
    """In the example, learners 0 and 1 are chosen, and the score is 15.75."""
    assert_same(student.nested_kfold([fit_zero, fit_mean], mse, X, Y, 2, 2), (15.75, [0, 1]))


@question("nested_kfold", points=1)
@settings(max_examples=3)
@given(labels)
def test_nested_with_one_learner(student, y):
    """A lone learner is chosen for every outer fold, and its score is that of plain K-fold."""
    assert_same(student.nested_kfold([fit_zero], mse, X, y, 2, 2), (np.mean(y**2), [0, 0]))


@question("ModelSelector", points=1)
def test_selector_of_the_example(student):
    """In the example, the scores are 9.75 and 13.875, and learner 0 is chosen.

    fit returns self, so that calls can be chained.
    """
    selector = student.ModelSelector([fit_zero, fit_mean], mse, 2)
    with pytest.raises(RuntimeError):
        selector.predict(X)
    fitted = selector.fit(X, Y)
    assert fitted is not None, "fit must return self."
    assert_same(fitted.scores_, [9.75, 13.875])
    assert_same(fitted.best_index_, 0)


@question("ModelSelector", points=1)
@settings(max_examples=3)
@given(labels)
def test_selector_with_one_learner(student, y):
    """A lone learner ends up fitted to all the rows."""
    selector = student.ModelSelector([fit_mean], mse, 2)
    selector.fit(X, y)
    assert_same(selector.predict(X[:3]), [y.mean()] * 3)

"""The checks that you can run yourself. Grading adds hidden ones, on all the inputs the handout allows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import as_array, as_list, assert_same, question

X_SIX, Y_SIX = np.arange(6.0).reshape(6, 1), np.array([1.0, 3.0, 2.0, 6.0, 4.0, 8.0])

few = settings(max_examples=10)


def row_numbers(part):
    """The part, sorted, since its order is free."""
    rows = as_list(part, ordered=False)
    for kind in set(map(type, rows)):
        whole = issubclass(kind, int | np.integer) and kind is not bool
        assert whole, f"Row numbers must be integers, which can index an array, and not {kind.__name__}."
    return sorted(map(int, rows))


def held_out(result, n, k, ordered=True):
    """The validation parts, after checking that these are k proper splits of n rows."""
    parts = []
    for split in as_list(result, length=k, ordered=ordered):
        train, validation = map(row_numbers, as_list(split, length=2))
        assert sorted(train + validation) == list(range(n)), (
            f"A split must hold each of the rows 0 to {n - 1} once, in train or in validation. "
            f"This one has train {train} and validation {validation}."
        )
        parts.append(validation)
    rows = sorted(row for part in parts for row in part)
    assert rows == list(range(n)), f"Each row must be in just one validation part, but the parts are {parts}."
    sizes = [len(part) for part in parts]
    assert max(sizes) - min(sizes) <= 1, f"The validation parts' sizes, {sizes}, differ by more than 1."
    return parts


def left_out(student, n):
    """The validation parts of leave-one-out, sorted, since their order is free."""
    return sorted(held_out(student.leave_one_out(n), n, n, ordered=False))


def sides(result, X, y, n_test):
    """The training and the test rows, sorted and with their labels, after checking that none is lost."""
    (n, p), (X_train, X_test, y_train, y_test) = X.shape, as_list(result, length=4)
    train = np.column_stack([as_array(X_train, (n - n_test, p)), as_array(y_train, (n - n_test,))])
    test = np.column_stack([as_array(X_test, (n_test, p)), as_array(y_test, (n_test,))])
    assert_same(
        in_order(np.vstack([train, test])),
        in_order(np.column_stack([X, y])),
        "Every row must be on just one side, with its own label (shown here as its last column).",
    )
    return in_order(train), in_order(test)


def in_order(rows):
    return rows[np.lexsort(rows.T)]


def fit_mean(X_train, y_train):
    mean = np.mean(np.asarray(y_train))
    return lambda X: np.full(np.shape(X)[:-1], mean)[()]


def squared_error(y_true, y_pred):
    return float(np.mean((np.asarray(y_true) - np.asarray(y_pred)) ** 2))


@question("kfold_indices", points=0.5)
def test_kfold_of_six_rows(student):
    """Six rows make the three folds of the handout."""
    assert_same(held_out(student.kfold_indices(6, 3), 6, 3), [[0, 1], [2, 3], [4, 5]])


@question("kfold_indices", points=0.5)
@few
@given(st.integers(4, 9), st.integers(2, 4))
def test_kfold_holds_out_each_row(student, n, k):
    """Each row is held out once, in parts of nearly equal size."""
    held_out(student.kfold_indices(n, k), n, k)


@question("kfold_indices", points=0.5)
@pytest.mark.parametrize("k", [1, 7])
def test_kfold_checks_k(student, k):
    """Six rows make neither one fold nor seven: both raise ValueError."""
    with pytest.raises(ValueError):
        student.kfold_indices(6, k)


@question("leave_one_out", points=0.5)
def test_leave_one_out_of_three(student):
    """Three rows give three splits."""
    assert_same(left_out(student, 3), [[0], [1], [2]])


@question("leave_one_out", points=0.5)
@given(st.integers(4, 6))
def test_leave_one_out_holds_out_each_row(student, n):
    """Each row is held out alone, and the others train."""
    left_out(student, n)


@question("train_test_split", points=1)
def test_split_of_six_rows(student):
    """Six rows split into four and two."""
    sides(student.train_test_split(X_SIX, Y_SIX, 2, 1), X_SIX, Y_SIX, 2)


@question("train_test_split", points=1)
@few
@given(st.integers(1, 5), st.integers(0, 99))
def test_split_is_repeatable(student, n_test, seed):
    """Rows keep their labels, and the same seed gives the same split."""
    first = sides(student.train_test_split(X_SIX, Y_SIX, n_test, seed), X_SIX, Y_SIX, n_test)
    again = sides(student.train_test_split(X_SIX, Y_SIX, n_test, seed), X_SIX, Y_SIX, n_test)
    assert_same(again, first, "The same seed gave another split the second time.")


@question("cross_validate", points=1)
def test_cross_validate_the_handout(student):
    """The handout's example has a mean loss of 9."""
    assert_same(student.cross_validate(fit_mean, squared_error, X_SIX, Y_SIX, 3), 9.0)


@question("cross_validate", points=1)
@few
@given(st.integers(2, 6), st.integers(1, 9))
def test_cross_validate_a_constant_miss(student, k, miss):
    """If every prediction is off by the same amount, the mean squared error is its square."""

    def fit(X_train, y_train):
        return fit_mean(X_train, np.asarray(y_train) + miss)

    assert_same(student.cross_validate(fit, squared_error, X_SIX, np.ones(6), k), float(miss**2))

"""The checks that you can run yourself. Grading adds hidden ones, on all the inputs the handout allows."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import as_number, assert_same, question

PRICES = np.array([20.0, 35.0, 50.0, 15.0]), np.array([22.0, 34.0, 43.0, 15.0])

_, LABELS, PREDICTIONS, SCORES = np.loadtxt(
    Path(__file__).parent / "data" / "classifier.csv", delimiter=",", skiprows=1, unpack=True
)
LABELS, PREDICTIONS = LABELS.astype(np.int64), PREDICTIONS.astype(np.int64)

few = settings(max_examples=20)
values = st.lists(st.integers(-50, 50), min_size=1, max_size=5).map(lambda items: np.array(items, float))
shifts = st.integers(-9, 9)
bad_lengths = pytest.mark.parametrize(("m", "n"), [(3, 2), (0, 0)])


def assert_refuses(metric, m, n, dtype=np.int64):
    """Arguments of lengths m and n, with nothing else wrong with them, raise ValueError."""
    with pytest.raises(ValueError):
        metric((np.arange(m) % 2).astype(np.int64), (np.arange(n) % 2).astype(dtype))


@question("mse", points=0.5)
def test_mse_of_the_prices(student):
    """The four prices in the handout have an MSE of 13.5."""
    assert_same(student.mse(*PRICES), 13.5)


@question("mse", points=0.5)
@few
@given(values, shifts)
def test_mse_of_a_shift(student, y_true, shift):
    """If every prediction is off by the same amount, the MSE is its square."""
    assert_same(student.mse(y_true, y_true + shift), float(shift**2))


@question("mse", points=0.5)
@bad_lengths
def test_mse_checks_lengths(student, m, n):
    """Lengths 3 and 2 raise ValueError, and so do two empty arrays."""
    assert_refuses(student.mse, m, n)


@question("rmse", points=0.5)
def test_rmse_of_the_prices(student):
    """The four prices in the handout have an RMSE of about 3.674."""
    assert_same(student.rmse(*PRICES), 13.5**0.5)


@question("rmse", points=0.5)
@few
@given(values, shifts)
def test_rmse_of_a_shift(student, y_true, shift):
    """If every prediction is off by the same amount, the RMSE is the size of that amount."""
    assert_same(student.rmse(y_true, y_true + shift), float(abs(shift)))


@question("rmse", points=0.5)
@bad_lengths
def test_rmse_checks_lengths(student, m, n):
    """Lengths 3 and 2 raise ValueError, and so do two empty arrays."""
    assert_refuses(student.rmse, m, n)


@question("mae", points=0.5)
def test_mae_of_the_prices(student):
    """The four prices in the handout have an MAE of 2.5."""
    assert_same(student.mae(*PRICES), 2.5)


@question("mae", points=0.5)
@few
@given(values, shifts)
def test_mae_of_a_shift(student, y_true, shift):
    """If every prediction is off by the same amount, the MAE is the size of that amount."""
    assert_same(student.mae(y_true, y_true + shift), float(abs(shift)))


@question("mae", points=0.5)
@bad_lengths
def test_mae_checks_lengths(student, m, n):
    """Lengths 3 and 2 raise ValueError, and so do two empty arrays."""
    assert_refuses(student.mae, m, n)


@question("accuracy", points=0.5)
def test_accuracy_of_the_lecture(student):
    """The lecture's classifier gets 178 of 200 right: 0.89."""
    assert_same(student.accuracy(LABELS, PREDICTIONS), 0.89)


@question("accuracy", points=0.5)
@few
@given(st.lists(st.integers(0, 1), min_size=1, max_size=8).map(np.array))
def test_accuracy_at_its_extremes(student, labels):
    """Getting every label right scores 1, and getting every label wrong scores 0."""
    assert_same(student.accuracy(labels, labels.copy()), 1.0)
    assert_same(student.accuracy(labels, 1 - labels), 0.0)


@question("accuracy", points=0.5)
@bad_lengths
def test_accuracy_checks_lengths(student, m, n):
    """Lengths 3 and 2 raise ValueError, and so do two empty arrays."""
    assert_refuses(student.accuracy, m, n)


@question("roc_auc", points=0.5)
def test_roc_auc_of_the_handout(student):
    """The five scores in the handout have an AUC of 0.75."""
    assert_same(student.roc_auc(np.array([1, 0, 1, 0, 0]), np.array([0.9, 0.7, 0.4, 0.4, 0.1])), 0.75)


@question("roc_auc", points=0.5)
@few
@given(st.permutations(range(6)), st.integers(1, 5))
def test_roc_auc_of_reversed_scores(student, order, positives):
    """Reversing the scores turns an AUC of a into 1 - a."""
    y_true, scores = (np.arange(6) < positives).astype(np.int64), np.array(order) / 8
    forwards = as_number(student.roc_auc(y_true, scores))
    assert_same(student.roc_auc(y_true, 1 - scores), 1 - forwards, abs=2e-6)


@question("roc_auc", points=0.5)
@bad_lengths
def test_roc_auc_checks_lengths(student, m, n):
    """Lengths 3 and 2 raise ValueError, and so do two empty arrays."""
    assert_refuses(student.roc_auc, m, n, float)

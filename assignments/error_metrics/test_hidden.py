"""Each strategy aims at one clause of the handout.

Arrays are built with NumPy from a drawn size and seed, as drawing 200 values one by one is slow.
Labels are always int64: the handout calls them integers.
"""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_public import LABELS, SCORES, assert_refuses

from autograder import assert_same, question

LIMIT = 10**6

# A length of 1 is the dangerous one: NumPy stretches it to fit, and raises nothing.
BAD_LENGTHS = [(1, 3), (3, 1), (2, 3), (4, 2), (2, 4), (0, 1), (1, 0), (0, 3), (3, 0), (0, 0), (200, 199)]

many = settings(max_examples=35)


def pairs(build, smallest=1, largest=200):
    sizes = st.integers(smallest, 10) | st.integers(11, largest)
    return st.builds(
        lambda size, seed: build(np.random.default_rng([size, seed]), size), sizes, st.integers(0, 2**32)
    )


def longest(build):
    return example(pair=build(np.random.default_rng(0), 200))


def assert_matches(metric, expected, cases):
    """Each case is asked twice, since the second answer must be the same."""
    for first, second in cases:
        pair = np.array(first), np.array(second)
        assert_same(metric(*pair), expected(*pair))
        assert_same(metric(*pair), expected(*pair), "The same call gave another answer the second time.")


def assert_refuses_bad_lengths(metric, dtype):
    for m, n in BAD_LENGTHS:
        assert_refuses(metric, m, n, dtype)


def everyday(rng, size):
    """Halves of both signs, so that zeros, exact hits and repeats are all common."""
    y_true = rng.integers(-10, 11, size) / 2
    return y_true, y_true + rng.integers(-6, 7, size) / 2


def any_scale(rng, size):
    """One magnitude throughout, or a few wild errors among small ones."""
    exponents = rng.uniform(-7, 6) if rng.random() < 0.7 else rng.uniform(-3, 6, size)
    return tuple(rng.uniform(-1, 1, (2, size)) * 10**exponents)


def near_misses(rng, size):
    """Errors far smaller than the values, which float32, `isclose` and an expanded square all lose."""
    y_true = rng.uniform(-0.99, 0.99, size) * rng.choice([1, 1000, LIMIT])
    return y_true, y_true + rng.uniform(-1, 1, size) * 10 ** rng.uniform(-7, -2)


def with_integers(rng, size):
    """Two integer arrays, or one of each type either way round."""
    limit = rng.choice([5, 300, LIMIT])
    whole, other = rng.integers(-limit, limit + 1, (2, size))
    fractional = rng.uniform(-limit, limit, size).round(2)
    return [(whole, other), (whole, fractional), (fractional, whole)][rng.integers(3)]


REGRESSION_EDGES = [
    ([3.0], [5.5]),
    ([0.0], [0.0]),
    ([1.5, -2.0, 7.0], [1.5, -2.0, 7.0]),
    ([1.0, 3.0], [3.0, 1.0]),
    ([1.0, 3.0], [2.0, 2.0]),
    ([0.0], [0.1000004]),
    ([0.0, 0.0, 0.0], [1.0, -2.0, 4.0]),
    ([1.0, -2.0, 4.0], [0.0, 0.0, 0.0]),
    ([2.0, 2.0, 2.0, 5.0], [1.0, 1.0, 1.0, 9.0]),
    ([-1.0, -4.0], [1.0, 4.0]),
    ([1, 2], [2, 4]),
    ([0, 1, 1, 0], [0.25, 0.5, 1.5, -0.75]),
    ([0.25, 0.5, 1.5, -0.75], [0, 1, 1, 0]),
    ([0.0, 0.0], [3e-7, -1e-7]),
    ([0.0, 0.0], [3.3333333e-4, -1e-4]),
    ([999_999.99, 999_999.5], [999_999.98, 999_999.53]),
    ([LIMIT, LIMIT - 3], [LIMIT - 1, LIMIT]),
    ([LIMIT] * 200, [-LIMIT] * 200),
    ([0.0] * 200, [0.0] * 199 + [1e6]),
]


@question("mse", points=1)
def test_mse_edges(student, reference):
    """MSE of single values, perfect predictions, repeats and extremes."""
    assert_matches(student.mse, reference.mse, REGRESSION_EDGES)


@question("mse", points=3)
@many
@longest(everyday)
@given(pair=pairs(everyday))
def test_mse_everyday(student, reference, pair):
    """MSE of everyday numbers.

    Square each error, and then divide their sum by the number of examples.
    """
    assert_same(student.mse(*pair), reference.mse(*pair))


@question("mse", points=2)
@settings(max_examples=70)
@given(pair=pairs(any_scale) | pairs(near_misses))
def test_mse_magnitudes(student, reference, pair):
    """MSE of huge values, tiny values and near misses.

    Subtract first, stay in float64, and neither round nor add an epsilon.
    """
    assert_same(student.mse(*pair), reference.mse(*pair))


@question("mse", points=2)
@many
@given(pair=pairs(with_integers))
def test_mse_integers(student, reference, pair):
    """MSE when one array, or both, holds integers.

    A fraction that is stored in an integer array is cut off.
    """
    assert_same(student.mse(*pair), reference.mse(*pair))


@question("mse", points=0.5)
def test_mse_refusals(student):
    """Any unequal or zero lengths raise ValueError.

    Compare the lengths yourself: NumPy stretches an array of one value to fit the other.
    """
    assert_refuses_bad_lengths(student.mse, float)


@question("rmse", points=1)
def test_rmse_edges(student, reference):
    """RMSE of single values, perfect predictions, repeats and extremes."""
    assert_matches(student.rmse, reference.rmse, REGRESSION_EDGES)


@question("rmse", points=3)
@many
@longest(everyday)
@given(pair=pairs(everyday))
def test_rmse_everyday(student, reference, pair):
    """RMSE of everyday numbers.

    The order is square, mean, root.
    """
    assert_same(student.rmse(*pair), reference.rmse(*pair))


@question("rmse", points=2)
@settings(max_examples=70)
@given(pair=pairs(any_scale) | pairs(near_misses))
def test_rmse_magnitudes(student, reference, pair):
    """RMSE of huge values, tiny values and near misses.

    Subtract first, stay in float64, and neither round nor add an epsilon.
    """
    assert_same(student.rmse(*pair), reference.rmse(*pair))


@question("rmse", points=2)
@many
@given(pair=pairs(with_integers))
def test_rmse_integers(student, reference, pair):
    """RMSE when one array, or both, holds integers.

    A fraction that is stored in an integer array is cut off.
    """
    assert_same(student.rmse(*pair), reference.rmse(*pair))


@question("rmse", points=0.5)
def test_rmse_refusals(student):
    """Any unequal or zero lengths raise ValueError.

    Compare the lengths yourself: NumPy stretches an array of one value to fit the other.
    """
    assert_refuses_bad_lengths(student.rmse, float)


@question("mae", points=1)
def test_mae_edges(student, reference):
    """MAE of single values, perfect predictions, repeats and extremes."""
    assert_matches(student.mae, reference.mae, REGRESSION_EDGES)


@question("mae", points=3)
@many
@longest(everyday)
@given(pair=pairs(everyday))
def test_mae_everyday(student, reference, pair):
    """MAE of everyday numbers.

    Take the size of each error, and then the mean of them all.
    """
    assert_same(student.mae(*pair), reference.mae(*pair))


@question("mae", points=2)
@settings(max_examples=70)
@given(pair=pairs(any_scale) | pairs(near_misses))
def test_mae_magnitudes(student, reference, pair):
    """MAE of huge values, tiny values and near misses.

    Subtract first, stay in float64, and neither round nor add an epsilon.
    """
    assert_same(student.mae(*pair), reference.mae(*pair))


@question("mae", points=2)
@many
@given(pair=pairs(with_integers))
def test_mae_integers(student, reference, pair):
    """MAE when one array, or both, holds integers.

    A fraction that is stored in an integer array is cut off.
    """
    assert_same(student.mae(*pair), reference.mae(*pair))


@question("mae", points=0.5)
def test_mae_refusals(student):
    """Any unequal or zero lengths raise ValueError.

    Compare the lengths yourself: NumPy stretches an array of one value to fit the other.
    """
    assert_refuses_bad_lengths(student.mae, float)


def guesses(rng, size, classes):
    """Unbalanced labels, and predictions that range from all wrong to all right."""
    y_true = rng.choice(classes, size, p=rng.dirichlet(np.ones(len(classes))))
    return y_true, np.where(rng.random(size) < rng.random(), y_true, rng.choice(classes, size))


def two_classes(rng, size):
    return guesses(rng, size, [0, 1])


def many_classes(rng, size):
    return guesses(rng, size, np.arange(rng.choice([3, 4, 10, 150])) + rng.integers(2))


def odd_classes(rng, size):
    """Labels that collide under `abs`, `isclose`, a narrow integer type, or use as an index."""
    families = [[-1, 1], [-2, -1, 0, 1, 2], [LIMIT - 1, LIMIT, -LIMIT], [7, 7 + 2**8, 7 + 2**16], [1, 10, 11]]
    return guesses(rng, size, families[rng.integers(len(families))])


@question("accuracy", points=1)
def test_accuracy_edges(student, reference):
    """Accuracy of one example, of one class, and of classes that occur on one side only."""
    cases = [
        ([0], [0]),
        ([0], [1]),
        ([4, 4, 4], [4, 4, 4]),
        ([0, 0, 0], [0, 1, 2]),
        ([0, 1, 2], [2, 2, 2]),
        ([0, 1, 2], [1, 2, 0]),
        ([1, 2, 2], [0, 1, 1]),
        ([-1, -1, 1], [0, -1, 1]),
        ([LIMIT, -LIMIT, LIMIT], [LIMIT - 1, LIMIT, LIMIT]),
        (range(200), range(200)),
        (range(200), [*range(199), 0]),
        ([1] * 199, [1] + [0] * 198),
    ]
    assert_matches(student.accuracy, reference.accuracy, cases)


@question("accuracy", points=3)
@many
@longest(two_classes)
@given(pair=pairs(two_classes))
def test_accuracy_two_classes(student, reference, pair):
    """Accuracy with the labels 0 and 1.

    Every example counts the same, whatever its class. Do not round the share.
    """
    assert_same(student.accuracy(*pair), reference.accuracy(*pair))


@question("accuracy", points=2)
@many
@given(pair=pairs(many_classes))
def test_accuracy_many_classes(student, reference, pair):
    """Accuracy with more than two classes.

    A prediction is right when it equals the label. There is no credit for being close.
    """
    assert_same(student.accuracy(*pair), reference.accuracy(*pair))


@question("accuracy", points=2)
@many
@given(pair=pairs(odd_classes))
def test_accuracy_odd_classes(student, reference, pair):
    """Accuracy with negative and large labels.

    Labels are only names. Compare them with ==, and assume nothing about their range.
    """
    assert_same(student.accuracy(*pair), reference.accuracy(*pair))


@question("accuracy", points=0.5)
def test_accuracy_refusals(student):
    """Any unequal or zero lengths raise ValueError.

    Compare the lengths yourself: NumPy stretches an array of one value to fit the other.
    """
    assert_refuses_bad_lengths(student.accuracy, np.int64)


def rankings(build):
    """Few are long, as a solution may well compare all pairs in Python."""
    return pairs(build, smallest=2, largest=60)


def both_classes(rng, size):
    return rng.permutation(np.arange(size) < rng.integers(1, size)).astype(np.int64)


def distinct_scores(rng, size):
    return both_classes(rng, size), (rng.permutation(size) + 1) / 256


def tied_scores(rng, size):
    levels = rng.integers(0, rng.choice([2, 3, 5, 40]), size)
    return both_classes(rng, size), levels / 64


def odd_scores(rng, size):
    """Scores that are no probabilities, or that differ by less than any sensible tolerance."""
    steps = rng.integers(-6, 7, size)
    centre = rng.choice([0.5, -3.0, LIMIT - 1.0])
    kinds = [
        steps,
        steps + rng.choice([-1, 1]) * (LIMIT - 6),
        rng.uniform(-LIMIT, LIMIT, size),
        -rng.uniform(1, 50, size).round(1),
        centre + steps * 10.0 ** rng.integers(-9, -2),
        centre + steps * 4 * np.spacing(centre),
        steps * 10.0 ** rng.choice([-12, -20, -300]),
    ]
    return both_classes(rng, size), kinds[rng.integers(len(kinds))]


@question("roc_auc", points=1)
def test_roc_auc_edges(student, reference):
    """AUC of perfect, reversed and constant scores, of very rare classes, and of the lecture's classifier."""
    cases = [
        ([0, 1], [0.2, 0.8]),
        ([1, 0], [0.2, 0.8]),
        ([1, 0], [0.5, 0.5]),
        ([0, 1], [3, 3]),
        ([0, 1, 1, 0, 1], [0.0] * 5),
        ([1, 0, 0], [0.0, -0.0, -1.0]),
        ([1, 0, 1, 0, 1], [1, 0, 0, 1, 1]),
        ([0, 1, 0, 1], [-1.0, 0.0, 1.0, 1.0]),
        ([1, 0, 1, 0], [-2.0, -1.0, -1.0, -2.5]),
        ([0, 1, 0, 1], [-1e6, 1e-300, 0.0, 1e6]),
        ([0, 1], [0.5, 0.5 + 2**-51]),
        ([0, 1, 0, 1], [800.0, 900.0, -900.0, -800.0]),
        ([0] * 199 + [1], [*range(199), 66]),
        ([1] * 199 + [0], [*range(199), 66]),
        ([0] * 100 + [1] * 100, range(200)),
        (LABELS, SCORES),
    ]
    assert_matches(student.roc_auc, reference.roc_auc, cases)


@question("roc_auc", points=2.5)
@many
@longest(distinct_scores)
@given(pair=rankings(distinct_scores))
def test_roc_auc_distinct(student, reference, pair):
    """AUC when all scores differ.

    Look at every pair of one positive and one negative. The result may be below 0.5.
    """
    assert_same(student.roc_auc(*pair), reference.roc_auc(*pair))


@question("roc_auc", points=2)
@many
@longest(tied_scores)
@given(pair=rankings(tied_scores))
def test_roc_auc_ties(student, reference, pair):
    """AUC with tied scores.

    A positive and a negative with equal scores count half, wherever they stand in the array.
    """
    assert_same(student.roc_auc(*pair), reference.roc_auc(*pair))


@question("roc_auc", points=2)
@settings(max_examples=70)
@given(pair=rankings(odd_scores))
def test_roc_auc_any_scores(student, reference, pair):
    """AUC with negative, huge, integer and nearly equal scores.

    Only the order of the scores matters, and only equal scores tie.
    """
    assert_same(student.roc_auc(*pair), reference.roc_auc(*pair))


@question("roc_auc", points=1)
def test_roc_auc_refusals(student):
    """A single class raises ValueError, as do unequal or zero lengths.

    Without a positive, or without a negative, there is no pair to compare.
    """
    assert_refuses_bad_lengths(student.roc_auc, float)
    for label in (0, 1):
        for size in (1, 2, 5):
            for scores in (np.arange(size) / 8, np.full(size, 0.5)):
                with pytest.raises(ValueError):
                    student.roc_auc(np.full(size, label), scores)
    assert_same(student.roc_auc(np.array([0, 0, 1, 0]), np.array([0.1, 0.2, 0.3, 0.4])), 2 / 3)

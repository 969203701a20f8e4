"""Splits are judged by their defining properties, so that any fold layout and any shuffle passes.

A uniform shuffle fails these tests by chance less than once in a million gradings.
"""

from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_public import held_out, left_out, sides, squared_error

from autograder import as_number, assert_same, question, same, seeds

AGAIN = "The same call gave another answer the second time."

# The usual stand-ins for "no seed", seeds that merge when cut to a few bits or digits, and the largest.
# No two agree modulo 2**31 or 2**31 - 1, so a hand-written 31-bit generator is a fair shuffle too.
SEEDS = [0, 1, 2, 3, 7, 42, 62, 123, 1234, 12345, 2**16, 2**24, 2**30, 10**9, 2**31 + 500]
SEEDS += [2**32 - 78, 2**32 - 77, *np.random.default_rng(0).integers(2**32, size=19).tolist()]

# Pairs (n, k).
even = st.builds(lambda size, k: (size * k, k), st.integers(1, 6), st.integers(2, 5))
uneven = st.builds(
    lambda size, k, extra: (size * k + 1 + extra % (k - 1), k),
    st.integers(1, 5),
    st.integers(2, 6),
    st.integers(0, 4),
)


def assert_blocks(student, n, k, *no_seed):
    parts = held_out(student.kfold_indices(n, k, *no_seed), n, k)
    in_order = [row for part in parts for row in part] == list(range(n))
    assert in_order, f"Without a seed, the parts must be consecutive blocks in order, but they are {parts}."
    return parts


def assert_well_mixed(places, may_stay=()):
    """`places[s, row]` is the part in which seed s put the row."""
    earlier = {}
    together = places[:, :, None] == places[:, None, :]
    for seed, pairs in zip(SEEDS, together, strict=True):
        twin = earlier.setdefault(pairs.tobytes(), seed)
        assert twin == seed, f"The seeds {twin} and {seed} divide the rows in the same way."
    tied = np.argwhere(np.triu(together.all(axis=0), 1)).tolist()
    assert not tied, f"Over {len(SEEDS)} seeds, the rows {tied[0]} are never parted."
    stuck = [row for row in np.flatnonzero((places == places[0]).all(axis=0)).tolist() if row not in may_stay]
    assert not stuck, f"Over {len(SEEDS)} seeds, the rows {stuck} never move."


@question("kfold_indices", points=1.5)
@settings(max_examples=15)
@given(even)
def test_kfold_even(student, shape):
    """Folds without a seed, when k divides n.

    A split is (train, validation), and the validation parts are consecutive blocks in order.
    """
    assert_blocks(student, *shape)


# The pairs at the end are ones where a fold size of n / k, as a float, adds up to a hair off n.
ANY_FOLDS = [(n, k) for n in range(2, 12) for k in range(2, n + 1)]
ANY_FOLDS += [(200, 7), (199, 10), (101, 2), (15, 11), (15, 13), (22, 22), (30, 11), (49, 49)]


@question("kfold_indices", points=2.5)
def test_kfold_uneven(student):
    """Folds without a seed, for any n and k.

    Share the left-over rows out, one to a fold. Try 9 rows in 4 folds, and 11 rows in 4.
    """
    for n, k in ANY_FOLDS:
        assert_blocks(student, n, k)


@question("kfold_indices", points=2)
@settings(max_examples=15)
@example((2, 2), 0)
@example((9, 4), 1)
@example((11, 4), 2**32 - 1)
@example((12, 12), 5)
@example((200, 7), 2**31)
@given(even | uneven, seeds())
def test_kfold_repeatable(student, shape, seed):
    """Seeded folds are proper folds, and depend on the arguments alone.

    Make a fresh generator from the seed in each call, and keep nothing between calls.
    """
    n, k = shape
    blocks = assert_blocks(student, n, k)
    first = held_out(student.kfold_indices(n, k, seed), n, k)
    assert_same(assert_blocks(student, n, k, None), blocks, AGAIN)
    assert_same(held_out(student.kfold_indices(n, k, seed), n, k), first, AGAIN)


def fold_of_each_row(student, n, k, seed):
    places = np.empty(n, int)
    for fold, part in enumerate(held_out(student.kfold_indices(n, k, seed), n, k)):
        places[part] = fold
    return places


def met_in_one_order(places):
    return len({tuple(dict.fromkeys(folds)) for folds in places.tolist()}) == 1


@question("kfold_indices", points=2)
def test_kfold_shuffles(student):
    """Each seed, 0 included, shuffles the rows in its own way.

    Shuffle all the rows before you cut them into folds. Remember that 0 is false in Python.
    """
    places = np.array([fold_of_each_row(student, 62, 3, seed) for seed in SEEDS])
    # Folds that are sorted by their first or their last row pin that row, however fair the shuffle.
    pinned = [row for row, step in [(0, 1), (61, -1)] if met_in_one_order(places[:, ::step])]
    assert_well_mixed(places, may_stay=pinned)
    for n, k in [(36, 3), (62, 3), (50, 2), (200, 10)]:
        for seed in (0, 2**32 - 1):
            changes = np.count_nonzero(np.diff(fold_of_each_row(student, n, k, seed)))
            assert changes > k, f"With the seed {seed}, the parts are still blocks of consecutive rows."


@question("kfold_indices", points=0.5)
def test_kfold_refusals(student):
    """Every k outside 2 to n raises ValueError, with or without a seed.

    Check k before you divide by it.
    """
    for n, k in [(5, 1), (5, 0), (5, -2), (5, 6), (2, 3), (5, 1000), (1, 1), (1, 2), (0, 2), (0, 0)]:
        for seed in [(), (3,)]:
            with pytest.raises(ValueError):
                student.kfold_indices(n, k, *seed)


@question("leave_one_out", points=3)
@settings(max_examples=12)
@given(st.integers(7, 30))
def test_leave_one_out_any_size(student, n):
    """Splits of up to 30 rows.

    A split is (train, validation). The validation part is a sequence too, with one row number in it.
    """
    left_out(student, n)


@question("leave_one_out", points=1)
def test_leave_one_out_edges(student):
    """Splits of the fewest rows, and of the most."""
    for n in (2, 200, 2):
        left_out(student, n)


def distinct_rows(rng, n, p):
    """Values of one magnitude, never so close that a result within the tolerance would sort differently."""
    grid = (rng.permutation(n * (p + 1)).reshape(n, p + 1) - n) / (7 * n) * rng.choice([1e-3, 10, 1e6])
    return grid[:, :p].copy(), grid[:, p].copy()


def repeated_rows(rng, n, p):
    return rng.integers(-1, 2, (n, p)) / 2, rng.integers(0, 2, n) * 1.0


def splits(build):
    def arguments(n, p, seed):
        rng = np.random.default_rng([n, p, seed])
        return *build(rng, n, p), int(rng.integers(1, n)), seed

    return st.builds(arguments, st.integers(2, 8) | st.integers(9, 200), st.integers(1, 4), seeds())


@question("train_test_split", points=3)
@settings(max_examples=30)
@given(splits(distinct_rows))
def test_split_keeps_rows_whole(student, arguments):
    """Every row is on one side, with its label.

    Choose row numbers once, and use them for both X and y. Return X_train, X_test, y_train, y_test.
    """
    sides(student.train_test_split(*arguments), *arguments[:3])


@question("train_test_split", points=1.5)
@settings(max_examples=15)
@given(splits(repeated_rows))
def test_split_keeps_repeats(student, arguments):
    """Rows and labels that repeat are all kept.

    Tell rows apart by their numbers, not by their values.
    """
    sides(student.train_test_split(*arguments), *arguments[:3])


# From (22, 15) on, n_test / n as a float does not multiply back to n_test.
SHAPES = [(2, 1), (3, 1), (3, 2), (4, 2), (4, 2), (200, 1), (200, 199), (22, 15), (25, 7), (49, 1), (10, 8)]


@question("train_test_split", points=1.5)
def test_split_edges(student):
    """One row on either side, one column, and the same call twice.

    There are exactly n_test test rows, and X keeps two dimensions. Keep nothing between calls.
    """
    rng = np.random.default_rng(0)
    for number, (n, n_test) in enumerate(SHAPES):
        X, y = distinct_rows(rng, n, [1, 3, 3, 4, 4][number % 5])
        for seed in (0, 2**32 - 1):
            first = sides(student.train_test_split(X, y, n_test, seed), X, y, n_test)
            assert_same(sides(student.train_test_split(X, y, n_test, seed), X, y, n_test), first, AGAIN)


def side_of_each_row(student, n, n_test, seed):
    X, y = np.arange(2.0 * n).reshape(n, 2), np.arange(n) * 1.0
    _, test = sides(student.train_test_split(X, y, n_test, seed), X, y, n_test)
    return np.isin(y, test[:, -1].round())


@question("train_test_split", points=2)
def test_split_shuffles(student):
    """Each seed, 0 included, draws its own test rows.

    Any row may be drawn, whatever its neighbours do. Remember that 0 is false in Python.
    """
    assert_well_mixed(np.array([side_of_each_row(student, 62, 30, seed) for seed in SEEDS]))
    for n, n_test in [(62, 30), (60, 10), (200, 190)]:
        for seed in (0, 2**32 - 1):
            changes = np.count_nonzero(np.diff(side_of_each_row(student, n, n_test, seed)))
            assert changes > 2, f"With the seed {seed}, one side is a block of consecutive rows."


# Learners and losses take arrays or lists, in any row order, under the handout's parameter names.
# Each loss keeps one sign, so that fold losses held in float32 do not cancel.


def fit_slopes(X_train, y_train):
    """Any row that is added, lost or given another's label changes the predictions."""
    X_train, y_train = np.asarray(X_train, float), np.asarray(y_train, float)
    slopes = y_train @ X_train / (1 + (X_train**2).sum())
    level = y_train.sum() / (1 + len(y_train))
    return lambda X: np.asarray(X, float) @ slopes + level


def fit_by_heart(X_train, y_train):
    """Perfect on the rows that it has seen, and 0 on all others."""
    X_train, y_train = np.asarray(X_train, float), np.asarray(y_train, float)
    return lambda X: (np.asarray(X, float)[..., :1] == X_train[:, 0]) @ y_train


def lopsided(y_true, y_pred):
    """Not symmetric, and not a mean over rows."""
    errors = np.asarray(y_pred) - np.asarray(y_true)
    return np.sqrt(np.sum(np.where(errors > 0, 9, 1) * errors**2))


def negative(y_true, y_pred):
    return -lopsided(y_true, y_pred)


def misses(y_true, y_pred):
    """An int, and often 0."""
    return int(np.sum(np.abs(np.asarray(y_true) - np.asarray(y_pred)) > 0.25))


def data(n, seed):
    """The first column tells the rows apart, unless the seed makes them repeat."""
    rng = np.random.default_rng([n, seed])
    X = np.c_[rng.permutation(n) - 2.5, rng.integers(-9, 10, (n, seed % 3)) / 2]
    y = rng.uniform(-9, 9, n).round(2) * [1, 1, 1e-4, 1e5][seed % 4]
    picks = rng.integers(0, n, n) if seed % 5 == 4 else np.arange(n)
    return X[picks], y[picks]


def right_means(fit, loss, X, y, k):
    """The mean loss for each way to choose which folds are the larger ones."""

    @cache
    def fold_loss(start, stop):
        train = np.r_[:start, stop : len(y)]
        return loss(y[start:stop], fit(X[train], y[train])(X[start:stop]))

    size, extra = divmod(len(y), k)
    layouts = ([size + (fold in larger) for fold in range(k)] for larger in combinations(range(k), extra))
    return [
        float(np.mean([fold_loss(*block) for block in pairwise(np.cumsum([0, *sizes]).tolist())]))
        for sizes in layouts
    ]


def problems(fit, loss, shapes):
    def problem(shape, seed):
        arguments = *data(shape[0], seed), shape[1]
        return arguments, right_means(fit, loss, *arguments)

    return st.builds(problem, shapes, st.integers(0, 59))


def assert_cross_validates(student, fit, loss, problem):
    arguments, means = problem
    result = student.cross_validate(fit, loss, *arguments)
    assert_same(result, next((mean for mean in means if same(result, mean)), means[0]))
    return as_number(result)


@question("cross_validate", points=2)
@settings(max_examples=10)
@given(problems(fit_slopes, squared_error, even))
def test_cross_validate_even(student, problem):
    """The mean loss, when k divides n.

    Use unshuffled folds. In each, fit on the training rows, and score on the validation rows.
    """
    assert_cross_validates(student, fit_slopes, squared_error, problem)


@question("cross_validate", points=2)
@settings(max_examples=16)
@given(problems(fit_slopes, squared_error, uneven))
def test_cross_validate_uneven(student, problem):
    """The mean loss, when the folds differ in size.

    Every row is held out once. Each fold's loss counts the same, whatever the fold's size.
    """
    assert_cross_validates(student, fit_slopes, squared_error, problem)


@question("cross_validate", points=1.5)
@settings(max_examples=8)
@given(problems(fit_slopes, lopsided, even | uneven))
def test_cross_validate_any_loss(student, problem):
    """A loss that is neither symmetric nor a mean over rows.

    Call loss(y_true, y_pred), in that order, on each whole fold.
    """
    assert_cross_validates(student, fit_slopes, lopsided, problem)


@question("cross_validate", points=1.5)
@settings(max_examples=8)
@given(problems(fit_by_heart, misses, even | uneven))
def test_cross_validate_does_not_leak(student, problem):
    """A learner that memorises its training rows gains nothing by it.

    Fit afresh for each fold, and let no validation row reach that fit.
    """
    assert_cross_validates(student, fit_by_heart, misses, problem)


def fixed(fit, loss, X, y, k):
    return fit, loss, ((X, y, k), right_means(fit, loss, X, y, k))


EDGES = [
    fixed(fit_slopes, squared_error, *data(2, 0), 2),
    fixed(fit_slopes, squared_error, *data(3, 2), 3),
    fixed(fit_slopes, lopsided, *data(24, 1), 24),
    fixed(fit_slopes, squared_error, *data(200, 5), 10),
    fixed(fit_slopes, squared_error, *data(199, 1), 7),
    fixed(fit_slopes, squared_error, *data(15, 1), 13),
    fixed(fit_slopes, squared_error, *data(9, 1), 4),
    fixed(fit_slopes, negative, *data(11, 1), 4),
    fixed(fit_slopes, lopsided, *data(12, 2), 3),
    fixed(fit_slopes, squared_error, np.ones((6, 2)), np.array([1.0, 1, 1, 2, 1, 5]), 3),
    fixed(fit_by_heart, misses, data(6, 0)[0], np.array([0.0, 0, 0, 1, 0, 0]), 3),
    fixed(fit_by_heart, misses, data(6, 0)[0], np.zeros(6), 3),
    fixed(fit_slopes, lopsided, *data(104, 1), 52),
]


@question("cross_validate", points=1)
def test_cross_validate_edges(student):
    """Folds of one row, 200 rows, repeated rows, and losses that are zero, tiny or negative.

    Take the plain mean of whatever the loss returns, and keep nothing between calls.
    """
    results = [assert_cross_validates(student, *edge) for edge in EDGES]
    for edge, result in zip(EDGES[6:8], results[6:8], strict=True):
        assert_same(assert_cross_validates(student, *edge), result, AGAIN)

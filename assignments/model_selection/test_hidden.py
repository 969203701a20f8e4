"""Spying learners show which rows were used for what.

The chance that a fair shuffle fails is below 1e-8 in all:

- Two given shuffles agree on a part of 20 rows in 80 with a chance of 1 / C(80, 20) = 3e-19. Fewer than 1,000
  pairs of parts are compared, and none is smaller.
- Over 100 seeds, one of 8 rows misses one of the 3 parts with a chance of at most 24 * 0.75^100 = 8e-12.
- 50 or 100 rows in 200 form fewer than 10 runs of neighbours with a chance below 1e-23.
"""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_public import constant, fit_mean, fitted_rows, mse, seeds, three_parts

from autograder import Spy, any_order, as_integer, as_list, assert_same, generators, question

seed_pairs = st.lists(seeds, min_size=2, max_size=2, unique=True)


def numbered(n, rng):
    return np.column_stack([np.arange(n), rng.normal(size=n)]), rng.normal(size=n)


def learner(level, slope, offset):
    """Its predictions depend on every training row, and on which label each has."""

    def fit(X_train, y_train):
        y = np.ravel(y_train)
        centre = level * y.mean() + slope * np.mean(np.asarray(X_train)[:, 1] * y) + offset
        return lambda X: centre + slope * np.asarray(X)[..., 1]

    return fit


def always(value):
    return lambda X_train, y_train: constant(value)


def lopsided(y_true, y_pred):
    """Not symmetric, and the mean over folds is not the loss over all rows."""
    gaps = np.ravel(y_pred) - np.ravel(y_true)
    return float(np.sqrt(np.mean(np.where(gaps > 0, 3 * gaps, gaps) ** 2)))


def below_zero(y_true, y_pred):
    return -1 / (1 + lopsided(y_true, y_pred))


def enormous(y_true, y_pred):
    return 1e12 * lopsided(y_true, y_pred)


def minute(y_true, y_pred):
    return 1e-15 * lopsided(y_true, y_pred)


@st.composite
def contests(draw, min_rows):
    """`(X, y, settings of learners)`. Two learners are twins, which tie exactly, or differ at random."""
    n, count, rng = draw(st.integers(min_rows, 23)), draw(st.integers(1, 3)), draw(generators())
    return *numbered(n, rng), rng.uniform(-1, 1, (3, 3))[rng.integers(0, 3, count)]


@st.composite
def candidates(draw):
    """`(errors, complexities, tolerance)` in multiples of a power of 2, so that sums are exact."""
    n, rng = draw(st.integers(1, 5) | st.integers(1, 30)), draw(generators())
    base, step = draw(st.sampled_from([(1, 1 / 8), (0, 1 / 8), (1, 2.0**-40), (-5, 1), (2.0**40, 1)]))
    complexities = rng.integers(0, draw(st.sampled_from([4, 1000])), n)
    return (
        base + step * rng.integers(0, 6, n).astype(float),
        complexities,
        float(step * draw(st.integers(0, 4))),
    )


def assert_scattered(rows, what):
    runs = 1 + sum(later > earlier + 1 for earlier, later in pairwise(rows))
    assert runs >= 10, f"Your {what} is {runs} run(s) of neighbouring rows, which no shuffle would give."


# On the labels of TWENTY, the last two tie and are best.
TWINS = [always(50.0), always(0.25), always(0.25)]
TWENTY = numbered(20, np.random.default_rng(1))
# No k from 2 to 4 divides its rows, and its learners are so close that a misplaced row changes the winner.
UNEVEN = *numbered(11, np.random.default_rng(2)), np.array([[1, 0.2, 0], [0, -0.2, 0], [0.5, 0, -0.1]])


@question("three_way_split", points=4)
@settings(max_examples=30)
@given(st.integers(4, 200), seeds)
@example(4, 0)
@example(5, 0)
@example(6, 0)
@example(7, 1_000_000)
def test_the_parts_share_out_the_rows(student, n, seed):
    """Every row is in just one part, and the parts have the right sizes.

    When 4 does not divide n, the rows left over go to the training part.
    """
    train, validation, test = three_parts(student.three_way_split(n, seed))
    assert_same([len(validation), len(test)], [n // 4] * 2, "These are the sizes of validation and test.")
    assert_same(sorted(train + validation + test), range(n), "These are the rows of all three parts.")


@question("three_way_split", points=2)
@settings(max_examples=10)
@given(seed_pairs)
@example([0, 1])
def test_the_seed_decides_the_split(student, pair):
    """The same seed gives the same split, and another seed changes all three parts.

    0 is a seed like any other.
    """
    first, other, again = (three_parts(student.three_way_split(80, seed)) for seed in [*pair, pair[0]])
    assert_same(again, first, "The same seed gave another split.")
    assert all(a != b for a, b in zip(first, other, strict=True)), "Two seeds gave one part the same rows."


@question("three_way_split", points=2)
def test_any_row_can_land_anywhere(student):
    """Any row can land in any part, and neighbouring rows do not stay together.

    Shuffle all the rows before you cut.
    """
    splits = [three_parts(student.three_way_split(8, seed)) for seed in range(100)]
    for part, name in enumerate(["training part", "validation part", "test part"]):
        seen = {row for split in splits for row in split[part]}
        assert_same(seen, set(range(8)), f"These are the rows that reached the {name} in 100 seeds.")
        assert_scattered(three_parts(student.three_way_split(200, 0))[part], name)


@question("simplest_best", points=3)
@pytest.mark.parametrize(
    ("errors", "complexities", "tolerance", "index"),
    [
        ([7.0], [3], 0.0, 0),
        ([1.0, 1.5, 2.0], [3, 2, 1], 0.5, 1),
        ([2.0, 1.5, 1.0], [1, 2, 3], 0.5, 1),
        ([1.5, 1.25, 1.0], [2, 2, 7], 0.5, 1),
        ([1 + 2.0**-40, 1.0, 1 + 2.0**-40], [1, 2, 0], 0.0, 1),
    ],
)
def test_razor_at_the_edges(student, errors, complexities, tolerance, index):
    """Errors just at and just past the tolerance, and equally complex candidates.

    The tolerance is measured from the lowest error of all, and its edge counts as within.
    """
    assert_same(student.simplest_best(np.array(errors), np.array(complexities), tolerance), index)


@question("simplest_best", points=5)
@settings(max_examples=80)
@given(candidates())
def test_no_simpler_candidate_is_good_enough(student, reference, case):
    """The chosen candidate is good enough, and no other that is good enough is simpler.

    The candidates come in no special order. Return a position in the arrays, not a complexity.
    """
    errors, complexities, _ = case
    index, best = as_integer(student.simplest_best(*case)), reference.simplest_best(*case)
    assert 0 <= index < len(errors), f"There is no candidate {index}."
    assert (complexities[index], errors[index]) == (complexities[best], errors[best]), (
        f"You chose candidate {index}, but the razor prefers candidate {best}."
    )


@question("holdout_select", points=3)
@settings(max_examples=12)
@given(contests(min_rows=3), seeds)
def test_holdout_of_any_learners(student, reference, contest, seed):
    """The winner on the validation rows, and its test loss after refitting.

    The parts may have any sizes. Pass the true labels to loss first.
    """
    X, y, kinds = contest
    rng = np.random.default_rng(seed)
    split = tuple(np.split(rng.permutation(len(y)), np.sort(rng.choice(range(1, len(y)), 2, replace=False))))
    arguments = [learner(*kind) for kind in kinds], lopsided, X, y, split
    assert_same(student.holdout_select(*arguments), reference.holdout_select(*arguments))


@question("holdout_select", points=3)
@pytest.mark.parametrize("loss", [mse, below_zero, enormous, minute])
def test_holdout_keeps_the_test_rows_out(student, loss):
    """The test rows reach no fit and steer no choice, and the earliest learner wins a tie.

    A loss may be negative, huge or tiny.
    """
    X, y = TWENTY[0], np.append(TWENTY[1][:15], np.full(5, 50.0))
    spies = [Spy(fit) for fit in TWINS]
    found = student.holdout_select(spies, loss, X, y, tuple(np.split(np.arange(20), [10, 15])))
    leaked = {row for spy in spies for rows in fitted_rows(spy) for row in rows if row >= 15}
    assert not leaked, f"A learner was fitted to the test rows {sorted(leaked)}."
    assert_same(found, (1, loss(y[15:], np.full(5, 0.25))))


@question("holdout_select", points=2)
def test_a_memoriser_does_not_win(student):
    """A learner that only memorises its training rows does not win.

    While you choose, fit to the training rows alone. Pass the true labels to loss first.
    """

    def memorise(X_train, y_train):
        seen = np.asarray(X_train)[:, 0]
        return lambda X: 100.0 * ~np.isin(np.asarray(X)[..., 0], seen)

    learners, split = [memorise, always(1.0), always(-2.0)], tuple(np.split(np.arange(20), [10, 15]))
    assert_same(student.holdout_select(learners, lopsided, TWENTY[0], np.zeros(20), split), (2, 2.0))


def held_out_folds(student, n, k, repeats, seed):
    """Checks the score against whatever folds the student chose, and returns those."""
    X, y = numbered(n, np.random.default_rng(n))
    fit = learner(1.0, 0.5, 0.0)
    spy = Spy(fit)
    score = student.repeated_kfold(spy, lopsided, X, y, k, repeats, seed)
    trains = fitted_rows(spy)
    assert len(trains) == k * repeats, (
        f"You called fit {len(trains)} times for {repeats} repeats of {k} folds."
    )
    folds = [sorted(set(range(n)).difference(train)) for train in trains]
    sizes = [n // k + (fold < n % k) for fold in range(k)] * repeats
    assert_same([n - len(train) for train in trains], any_order(sizes), "These are the sizes of your folds.")
    times = Counter(row for fold in folds for row in fold)
    assert_same([times[row] for row in range(n)], [repeats] * n, "This is how often each row was held out.")
    losses = [
        lopsided(y[fold], fit(X[train], y[train])(X[fold])) for train, fold in zip(trains, folds, strict=True)
    ]
    assert_same(score, np.mean(losses), "This is the mean loss over the folds that you used.")
    return sorted(map(tuple, folds))


@question("repeated_kfold", points=5)
@settings(max_examples=5)
@given(st.integers(5, 40), st.integers(2, 5), st.integers(1, 3), seeds)
@example(2, 2, 1, 0)
@example(9, 4, 2, 1_000_000)
@example(11, 3, 3, 1)
def test_score_is_the_mean_over_all_folds(student, n, k, repeats, seed):
    """Each repeat holds out every row once, and the score is the plain mean of all the losses.

    Fold sizes differ by at most 1, also when k does not divide n. Each row keeps its label.
    """
    held_out_folds(student, n, k, repeats, seed)


@question("repeated_kfold", points=3)
@pytest.mark.parametrize("pair", [(0, 1), (1_000_000, 7)])
def test_every_repeat_shuffles_anew(student, pair):
    """Every repeat has other folds, and the seed decides them.

    Make one generator from the seed, before the loop. 0 is a seed like any other.
    """
    first, other, again = (held_out_folds(student, 80, 2, 3, seed) for seed in [*pair, pair[0]])
    assert len(set(first)) == len(first), "Two repeats used the same fold."
    assert first == again, "The same seed gave other folds."
    assert first != other, "Two seeds gave the same folds."
    assert_scattered(held_out_folds(student, 200, 2, 1, pair[0])[0], "first fold")


@question("nested_kfold", points=3)
@settings(max_examples=4)
@given(contests(min_rows=8), st.integers(2, 4), st.integers(2, 4))
@example(UNEVEN, 4, 2)
@example(UNEVEN, 2, 3)
def test_nested_with_any_learners(student, reference, contest, k_outer, k_inner):
    """The choices and the score, for any learners and any numbers of folds.

    Choose anew for each outer fold, and refit the winner to all of that fold's training rows.
    """
    X, y, kinds = contest
    arguments = [learner(*kind) for kind in kinds], lopsided, X, y, k_outer, k_inner
    assert_same(student.nested_kfold(*arguments), reference.nested_kfold(*arguments))


@question("nested_kfold", points=1)
def test_inner_folds_weigh_alike(student):
    """A short inner fold counts as much as a long one.

    A score is the plain mean of the folds' losses.
    """
    X, y = TWENTY[0][:6], np.array([0.0, 0.0, 3.0] * 2)
    assert_same(student.nested_kfold([always(1.0), always(1.5)], mse, X, y, 2, 2), (2.25, [1, 1]))


@question("nested_kfold", points=2)
@pytest.mark.parametrize(("fold", "loss"), [(0, mse), (1, below_zero), (0, enormous), (1, minute)])
def test_outer_rows_never_steer_the_choice(student, fold, loss):
    """An outer fold's own labels do not change the choice made for it, and the earliest learner wins a tie.

    The inner folds are cut from the other rows alone. A loss may be negative, huge or tiny.
    """
    X, y = TWENTY[0], TWENTY[1].copy()
    # Were these rows to count at all, the learner that predicts 50 would win.
    y[10 * fold : 10 * fold + 10] = 50.0 if loss is below_zero else 5000.0
    _, chosen = as_list(student.nested_kfold(TWINS, loss, X, y, 2, 2), length=2)
    assert_same(as_list(chosen, length=2)[fold], 1, f"This is your choice for outer fold {fold}.")


@question("nested_kfold", points=2)
def test_a_spy_sees_only_training_sets(student, reference):
    """A spying learner is fitted to every inner training set, and never to an outer test row.

    It is right only about outer test rows, so it must not be chosen. Inner folds are blocks of the outer
    training rows, not of the whole data.
    """
    X, y = TWENTY

    def cheat(X_train, y_train):
        handicap = 0 if len(y_train) >= 13 else 100
        return lambda X: y[np.asarray(X)[..., 0].astype(int)] + handicap

    spy, witness = Spy(cheat), Spy(cheat)
    found = student.nested_kfold([spy, fit_mean], mse, X, y, 3, 4)
    expected = reference.nested_kfold([witness, fit_mean], mse, X, y, 3, 4)
    inner = fitted_rows(witness)
    outer = [np.setdiff1d(range(20), block).tolist() for block in np.array_split(range(20), 3)]
    for rows in fitted_rows(spy):
        assert rows in inner + outer, f"You fitted to rows {rows}, which are no inner or outer training set."
    for rows in inner:
        assert rows in fitted_rows(spy), f"You never fitted to the inner training set {rows}."
    assert_same(found, expected)


def assert_same_state(selector, expected, X):
    assert_same(selector.scores_, expected.scores_, "This is scores_.")
    assert_same(selector.best_index_, expected.best_index_, "This is best_index_.")
    assert_same(selector.predict(X), expected.predict(X))


@question("ModelSelector", points=4)
@settings(max_examples=6)
@given(contests(min_rows=4), st.integers(2, 4))
@example(UNEVEN, 3)
def test_selector_with_any_learners(student, reference, contest, k):
    """The scores, the choice and the predictions, for any learners.

    After choosing, fit the winner once more, to all the rows.
    """
    X, y, kinds = contest
    arguments = [learner(*kind) for kind in kinds], lopsided, k
    selector = student.ModelSelector(*arguments)
    selector.fit(X, y)
    assert_same_state(selector, reference.ModelSelector(*arguments).fit(X, y), X[:2] + 1)


@question("ModelSelector", points=1)
@pytest.mark.parametrize("loss", [below_zero, enormous, minute])
def test_selector_takes_the_earliest_of_a_tie(student, loss):
    """The earliest learner wins a tie.

    A loss may be negative, huge or tiny.
    """
    selector = student.ModelSelector(TWINS, loss, 2)
    selector.fit(*TWENTY)
    assert_same(selector.best_index_, 1, "This is best_index_.")
    assert_same(selector.predict(TWENTY[0][:1]), [0.25])


@question("ModelSelector", points=3)
def test_selector_keeps_its_own_state(student, reference):
    """A second fit forgets the first, two selectors share nothing, and predict does not fit.

    Set the attributes on self, afresh in each fit.
    """
    X, y = TWENTY
    spies = [Spy(fit) for fit in TWINS]
    first, second = student.ModelSelector(spies, mse, 3), student.ModelSelector(TWINS, mse, 2)
    first.fit(X, np.full(20, 50.0))
    with pytest.raises(RuntimeError):
        second.predict(X)
    refitted = first.fit(X[:11], y[:11])
    assert refitted is not None, "fit must return self."
    second.fit(X, y + 50)
    fits = sum(len(spy.calls) for spy in spies)
    for selector in (first, refitted):
        assert_same_state(selector, reference.ModelSelector(TWINS, mse, 3).fit(X[:11], y[:11]), X[:1])
    assert sum(len(spy.calls) for spy in spies) == fits, "predict fitted a learner again."
    assert_same_state(second, reference.ModelSelector(TWINS, mse, 2).fit(X, y + 50), X)

"""The cleaning rules are tested apart, so that one forgotten rule costs only its own points."""

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from test_public import FEATURES, FOUR_HOUSES, FOUR_PRICES, curves_of, homes_of, validation_plot

from autograder import assert_same, question, same


def houses(seed, count):
    """Skewed numbers, so that a median is far from a mean, under a shuffled index."""
    rng = np.random.default_rng(seed)
    numbers = rng.gamma(2, [50, 90, 2, 1, 20, 1.5], (count, 6)).round(1)
    table = pd.DataFrame(numbers, columns=FEATURES[:-1], index=rng.permutation(count))
    table["district"] = rng.choice(["harbour", "mill lane", "north field", "old town"], count)
    return table, 2000 * table["area"] + rng.normal(200_000, 40_000, count)


def with_gaps(table):
    return table.mask((np.arange(len(table))[:, None] + 1) % [5, 3, 7, 8, 4, 6, 1000] == 0)


def assert_predicts_alike(student, reference, alpha, table, prices, new):
    found = student.make_model(alpha).fit(table, prices).predict(new)
    assert_same(found, reference.make_model(alpha).fit(table, prices).predict(new), abs=1.0)


def assert_same_columns(student, reference, columns):
    """On the sales that both tables have: which sales those should be is another test's matter."""
    found, expected = (homes.drop_duplicates("sale") for homes in (homes_of(student), reference.homes))
    found, expected = found.set_index("sale"), expected.set_index("sale")
    shared = expected.index.intersection(found.index)
    assert len(shared) > len(expected) / 2, "Most of the sales are missing."
    assert_same(found.loc[shared, columns], expected.loc[shared, columns])


@question("clean", points=3)
def test_rows(student, reference):
    """Each sale with a price appears once, in the file's order.

    Two entries of one sale may differ in spelling. A house of unknown age or garden stays.
    """
    assert_same(list(homes_of(student)["sale"]), list(reference.homes["sale"]))


@question("clean", points=2)
def test_unknown_values(student, reference):
    """Unknown ages and gardens are NaN, and the others are as they were.

    An age of -1 is unknown, and an age of 0 is a new house.
    """
    assert homes_of(student)["age"].isna().any(), "No age is NaN."
    assert_same_columns(student, reference, ["age", "garden"])


@question("clean", points=1)
def test_other_columns(student, reference):
    """Every sale has its own price, district and measurements."""
    columns = ["year", "district", "area", "rooms", "baths", "distance", "price"]
    assert_same_columns(student, reference, columns)


@question("pipeline", points=3)
def test_new_houses(student, reference):
    """The predictions for new houses, with a small penalty.

    Make the products first and standardise afterwards. Every district has a column, which is not scaled.
    """
    assert_predicts_alike(student, reference, 0.3, *houses(0, 60), houses(1, 5)[0])


@question("pipeline", points=2)
def test_missing_numbers(student, reference):
    """Any number may be missing, in fitting and in predicting.

    The training rows' median fills the gap, before the products are made.
    """
    table, prices = houses(2, 50)
    assert_predicts_alike(student, reference, 20.0, with_gaps(table), prices, with_gaps(houses(3, 8)[0]))


@question("pipeline", points=1)
def test_unseen_district(student, reference):
    """A house may lie in a district that training did not have.

    By default, OneHotEncoder raises an error there.
    """
    new = FOUR_HOUSES.assign(district=["north field", "harbour", "hill top", "old town"])
    assert_predicts_alike(student, reference, 2.0, FOUR_HOUSES, FOUR_PRICES, new)


@question("pipeline", points=1)
def test_models_share_nothing(student):
    """Fitting one model leaves another as it was.

    A Pipeline does not copy its steps. Make them inside `make_model`.
    """
    first, second = student.make_model(5.0), student.make_model(5.0)
    before = first.fit(FOUR_HOUSES, FOUR_PRICES).predict(FOUR_HOUSES)
    second.fit(*houses(4, 20))
    assert_same(first.predict(FOUR_HOUSES), before)


@question("penalty", points=2)
def test_training_errors(student, reference):
    """`train_rmse` is the mean of five RMSEs on the fitted rows.

    Use `folds`, fit the whole pipeline afresh for each split, and take each root before the mean.
    """
    assert_same(student.train_rmse, reference.train_rmse)


@question("penalty", points=3)
def test_held_out_errors(student, reference):
    """`cv_rmse` is the mean of five RMSEs on the held-out rows.

    Take each fold's root before the mean. Nothing may be learnt from the held-out fold.
    """
    assert_same(student.cv_rmse, reference.cv_rmse)


@question("penalty", points=1)
def test_best_alpha(student, reference):
    """`best_alpha` has the lowest held-out error."""
    assert_same(student.best_alpha, reference.best_alpha)


@question("errors", points=2)
def test_final_model(student, reference):
    """`final_model` is the pipeline with the best penalty, fitted to the training set.

    All of the training set, and none of the test set.
    """
    assert isinstance(student.final_model, Pipeline), "`final_model` must be a Pipeline."
    assert_same(student.final_model.predict(FOUR_HOUSES), reference.final_model.predict(FOUR_HOUSES))


@question("errors", points=1.5)
def test_rmse(student, reference):
    """`test_rmse` is the root of the mean squared error on the test set."""
    assert_same(student.test_rmse, reference.test_rmse)


@question("errors", points=1.5)
def test_mae(student, reference):
    """`test_mae` is the mean absolute error on the test set."""
    assert_same(student.test_mae, reference.test_mae)


@question("curve", points=2)
def test_heights_of_the_curves(student, reference):
    """The plot shows the training errors and the held-out errors, in dollars."""
    heights = [curve.y[np.argsort(curve.x)] for curve in curves_of(validation_plot(student))]
    assert any(same(each, reference.train_rmse) for each in heights), "No curve shows the training errors."
    assert any(same(each, reference.cv_rmse) for each in heights), "No curve shows the held-out errors."

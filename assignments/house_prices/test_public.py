"""The form of each answer, and a few of its values."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline

from autograder import any_order, as_array, as_number, assert_same, figures_of, question, same

ALPHAS = 3 * np.logspace(-4, 4, 9)
FEATURES = ["area", "garden", "rooms", "baths", "age", "distance", "district"]
FOUR_HOUSES = pd.DataFrame(
    [
        [60, 0.0, 2, 1, 40.0, 0.5, "harbour"],
        [95, 120.0, 3, 1, 12.0, 2.0, "old town"],
        [140, 300.0, 5, 2, 0.0, 4.5, "harbour"],
        [180, 150.0, 6, 3, 75.0, 1.5, "mill lane"],
    ],
    columns=FEATURES,
)
FOUR_PRICES = pd.Series([250e3, 340e3, 460e3, 480e3])


def homes_of(student):
    homes = student.homes
    assert isinstance(homes, pd.DataFrame), "`homes` must be a DataFrame."
    missing = [name for name in ["sale", "year", *FEATURES, "price"] if name not in homes]
    assert not missing, f"`homes` lacks the columns {missing}."
    return homes


def curves_of(plot):
    """The lines, or rows of markers, that have a point for each penalty."""
    return [curve for curve in plot.lines + plot.points if len(curve.x) == len(ALPHAS)]


def validation_plot(student):
    """The last, best-labelled plot with two curves, so that a first try or a close-up costs nothing."""
    plots = [plot for figure in figures_of(student, "curve") for plot in figure.axes]
    plots = [plot for plot in plots if len(curves_of(plot)) >= 2]
    assert plots, "No plot has two curves of nine points each."
    return max(reversed(plots), key=lambda plot: sum(map(bool, [plot.xlabel, plot.ylabel, plot.legend])))


@question("clean", points=1)
def test_districts(student):
    """There are four districts, in lower case."""
    districts = ["harbour", "mill lane", "north field", "old town"]
    assert_same(list(homes_of(student)["district"].unique()), any_order(districts))


@question("clean", points=1)
def test_first_prices(student):
    """The first sale fell through, and the next three prices are numbers."""
    assert_same(list(homes_of(student)["price"].iloc[:3]), [331500.0, 428600.0, 420800.0])


@question("pipeline", points=0.5)
def test_pipeline_ends_in_ridge(student):
    """The model is a Pipeline that ends in a Ridge with the given penalty."""
    model = student.make_model(10.0)
    assert isinstance(model, Pipeline), "`make_model` must return a Pipeline."
    assert isinstance(model[-1], Ridge), "The last step must be a Ridge."
    assert_same(model[-1].alpha, 10.0, "This is your Ridge's alpha.")


@question("pipeline", points=0.5)
def test_four_houses(student):
    """The predictions for four houses, after fitting to them with alpha = 10."""
    model = student.make_model(10.0).fit(FOUR_HOUSES, FOUR_PRICES)
    assert_same(model.predict(FOUR_HOUSES), [280920.54, 328812.82, 452957.0, 467309.64])


@question("penalty", points=1)
def test_form_of_the_curves(student):
    """Each curve has nine positive errors, and the training error rises with the penalty."""
    train_rmse, cv_rmse = as_array(student.train_rmse, (9,)), as_array(student.cv_rmse, (9,))
    assert min(*train_rmse, *cv_rmse) > 0, "An RMSE is positive. scikit-learn's scores are minus the error."
    assert (np.diff(train_rmse) > 0).all(), f"Your training errors are {train_rmse}."


@question("penalty", points=1)
def test_best_alpha_is_lowest_on_your_curve(student):
    """`best_alpha` is the penalty at which your `cv_rmse` is lowest."""
    assert_same(student.best_alpha, ALPHAS[as_array(student.cv_rmse, (9,)).argmin()])


@question("errors", points=1)
def test_size_of_the_errors(student):
    """Both errors are tens of thousands of dollars, and the MAE is the smaller."""
    rmse, mae = as_number(student.test_rmse), as_number(student.test_mae)
    assert 10_000 < mae < rmse < 100_000, f"Your RMSE is {rmse:,.0f} and your MAE is {mae:,.0f}."


@question("curve", points=1)
def test_penalties_on_a_log_axis(student):
    """Two curves run over the penalties, on a logarithmic axis."""
    plot = validation_plot(student)
    x = np.sort(curves_of(plot)[0].x)
    # Plotting the logarithms on a plain axis gives the same picture.
    if not same(x, np.log10(ALPHAS)):
        assert_same(x, ALPHAS, "These are a curve's x values.")
        assert plot.xscale == "log", "The x axis is not logarithmic."


@question("curve", points=1)
def test_labels_and_legend(student):
    """Both axes have a label, and a legend names the curves."""
    plot = validation_plot(student)
    assert plot.xlabel, "The x axis has no label."
    assert plot.ylabel, "The y axis has no label."
    assert len(plot.legend) >= 2, "The plot needs a legend with an entry for each curve."

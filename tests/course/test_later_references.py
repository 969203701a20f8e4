"""The later references, against scikit-learn, SciPy, `numpy.polyfit` and brute force."""

from itertools import combinations_with_replacement, product
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import linear_model, model_selection, preprocessing
from sklearn.metrics import mean_squared_error
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from support import ROOT

cars, curves, errors, selection = (
    SimpleNamespace(**run_path(str(ROOT / "reference" / name / "solution.py")))
    for name in ["version_space", "polynomial_regression", "bias_variance", "model_selection"]
)

ALPHAS = [300.0, 10.0, 0.01]
SCORING = "neg_mean_squared_error"


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def cells(rectangle):
    p1, p2, e1, e2 = rectangle
    return set(product(range(p1, p2 + 1), range(e1, e2 + 1)))


def wave(x):
    return np.sin(np.pi * x)


def noisy_wave(rng, n):
    x = rng.uniform(-1, 1, n)
    return x, wave(x) + rng.normal(0, 0.3, n)


def noisy_plane(rng):
    X = rng.normal(size=(rng.integers(20, 40), 3))
    return X, X @ rng.normal(0, 0.4, 3) + rng.normal(size=len(X))


def ridge(alpha):
    return lambda X, y: linear_model.Ridge(alpha).fit(X, y).predict


def grid_search(folds):
    return model_selection.GridSearchCV(linear_model.Ridge(), {"alpha": ALPHAS}, scoring=SCORING, cv=folds)


def test_version_space_matches_a_list_of_every_rectangle():
    spans = list(combinations_with_replacement(range(-2, 4), 2))
    rectangles = {(*prices, *powers): cells((*prices, *powers)) for prices in spans for powers in spans}
    rng, empty, ambiguous = np.random.default_rng(0), 0, 0
    for _ in range(40):
        X, y = rng.integers(-2, 4, (7, 2)), np.array([1, 1, 0, 0, 0, 0, 0])
        points = list(map(tuple, X.tolist()))
        labels = {r: [int(point in inside) for point in points] for r, inside in rectangles.items()}
        space = [r for r in rectangles if labels[r] == y.tolist()]
        for r in list(rectangles)[::17] + space:
            assert cars.classify(r, X).tolist() == labels[r]
            assert cars.empirical_error(r, X, y) == sum(labels[r] != y) / 7
            assert cars.in_version_space(r, X, y) == (r in space)
        covering = [inside for inside in rectangles.values() if inside >= set(points[:2])]
        assert cells(cars.most_specific(X, y)) == set.intersection(*covering)
        general = [r for r in space if not any(rectangles[r] < rectangles[other] for other in space)]
        assert cars.most_general(X, y, (-2, 3, -2, 3)) in (general or [None])
        empty, ambiguous = empty + (not space), ambiguous + (len(general) > 1)
    assert min(empty, ambiguous) >= 5


def test_one_vs_rest_matches_scikit_learn(rng):
    labels = rng.integers(0, 5, 6)
    assert np.array_equal(
        cars.one_vs_rest(labels, 5), preprocessing.label_binarize(labels, classes=range(5)).T
    )


def test_least_squares_matches_polyfit(rng):
    (x, y), (x_test, y_test) = noisy_wave(rng, 30), noisy_wave(rng, 11)
    assert curves.fit_line(x, y) == pytest.approx(np.polyfit(x, y, 1)[::-1])
    train_errors, test_errors = curves.error_curves(x, y, x_test, y_test, 6)
    for degree in range(7):
        w = np.polyfit(x, y, degree)
        assert curves.fit_polynomial(x, y, degree) == pytest.approx(w[::-1])
        assert curves.predict(w[::-1], x_test) == pytest.approx(np.polyval(w, x_test))
        assert train_errors[degree] == pytest.approx(mean_squared_error(y, np.polyval(w, x)))
        assert test_errors[degree] == pytest.approx(mean_squared_error(y_test, np.polyval(w, x_test)))


def test_ridge_matches_scikit_learn_and_minimises_the_cost(rng):
    (x, y), degree, lam = noisy_wave(rng, 15), int(rng.integers(1, 7)), 10 ** rng.uniform(-2, 1)
    features = preprocessing.PolynomialFeatures(degree)
    assert curves.polynomial_features(x, degree) == pytest.approx(features.fit_transform(x[:, None]))
    model = make_pipeline(features, linear_model.Ridge(len(x) * lam)).fit(x[:, None], y)[-1]
    w = curves.fit_polynomial(x, y, degree, lam)
    assert w == pytest.approx([model.intercept_, *model.coef_[1:]])
    lowest = optimize.minimize(curves.regularised_cost, np.zeros(degree + 1), (x, y, lam))
    assert lowest.x == pytest.approx(w, abs=1e-3)


def test_network_matches_scikit_learn_and_a_numerical_gradient(rng):
    (x, y), lam = noisy_wave(rng, 20), 0.05
    # Its loss is half of ours when alpha is n * lam. One step gives it weights, and the next their loss.
    model = MLPRegressor(hidden_layer_sizes=[3], activation="tanh", alpha=len(x) * lam, random_state=0)
    model.partial_fit(x[:, None], y)
    flat = np.hstack([model.intercepts_[1], model.coefs_[1][:, 0], model.coefs_[0][0], model.intercepts_[0]])
    network = flat[0], *flat[1:].reshape(3, -1)
    assert curves.network_forward(*network, x) == pytest.approx(model.predict(x[:, None]))
    assert curves.network_cost(*network, x, y, lam) == pytest.approx(
        2 * model.partial_fit(x[:, None], y).loss_
    )
    slopes = optimize.approx_fprime(
        flat, lambda p: curves.network_cost(p[0], *p[1:].reshape(3, -1), x, y, lam)
    )
    assert np.hstack(curves.network_gradient(*network, x, y, lam)) == pytest.approx(slopes, abs=1e-5)


def test_samples_pass_scipys_tests():
    x, y = errors.sample_dataset(wave, 8000, 0.3, 0)
    assert stats.kstest(x, stats.uniform(-1, 2).cdf).pvalue > 0.001
    assert stats.kstest(y - wave(x), stats.norm(0, 0.3).cdf).pvalue > 0.001


def test_a_constant_fit_has_the_bias_and_variance_that_theory_gives():
    """The mean of 2 labels averages 0, so its squared bias is E[sin^2] = 1/2 and its variance Var(y) / 2."""
    seeds, grid, noise = iter(range(10_000)), np.linspace(-0.99, 0.99, 100), 0.4

    def draw():
        return errors.sample_dataset(wave, 2, noise, next(seeds))

    def fit(x, y):
        return lambda points: np.full(len(points), y.mean())

    table = errors.simulate(draw, fit, grid, 3000)
    bias, variance = errors.squared_bias(table, wave(grid)), errors.model_variance(table)
    assert (bias, variance) == pytest.approx((1 / 2, (1 / 2 + noise**2) / 2), abs=0.03)
    assert bias + variance == pytest.approx(np.mean((table - wave(grid)) ** 2))
    losses = [errors.expected_loss(fit(*draw()), wave, noise, 50, next(seeds)) for _ in range(3000)]
    assert np.mean(losses) == pytest.approx(bias + variance + noise**2, abs=0.04)


def test_irreducible_error_is_the_residual_variance_of_one_weight_per_group(rng):
    x, y = rng.integers(0, 9, 25), rng.normal(size=25)
    _, (squares,), rank, _ = np.linalg.lstsq(x[:, None] == np.unique(x), y, rcond=None)
    assert errors.irreducible_error(x, y) == pytest.approx(squares / (25 - rank))


def test_the_shipped_wave_under_fits_then_fits_then_over_fits():
    folder = ROOT / "assignments" / "polynomial_regression" / "data"
    train, test = (
        np.loadtxt(folder / f"wave_{part}.csv", delimiter=",", skiprows=1).T for part in ("train", "test")
    )
    verdicts = errors.diagnose_fit(*curves.error_curves(*train, *test, 9), 0.15)
    assert verdicts == ["underfit"] * 3 + ["good"] * 6 + ["overfit"]


def test_holdout_matches_a_grid_search_on_one_split(rng):
    X, y = noisy_plane(rng)
    train, validation, test = split = selection.three_way_split(len(y), int(rng.integers(100)))
    seen = np.append(train, validation)
    search = grid_search(model_selection.PredefinedSplit(np.isin(seen, validation) - 1)).fit(X[seen], y[seen])
    found = selection.holdout_select(list(map(ridge, ALPHAS)), mean_squared_error, X, y, split)
    assert found == pytest.approx((search.best_index_, -search.score(X[test], y[test])))


def test_repeated_kfold_matches_scikit_learn_on_the_folds_that_it_used(rng):
    (X, y), splits = noisy_plane(rng), []

    def spy(X_train, y_train):
        splits.append((np.flatnonzero(np.isin(y, y_train)), np.flatnonzero(~np.isin(y, y_train))))
        return ridge(1.0)(X_train, y_train)

    score = selection.repeated_kfold(spy, mean_squared_error, X, y, 3, 2, 0)
    scores = model_selection.cross_val_score(linear_model.Ridge(1.0), X, y, scoring=SCORING, cv=splits)
    assert len(scores) == 6
    assert score == pytest.approx(-scores.mean())


def test_selector_and_nested_kfold_match_a_grid_search(rng):
    (X, y), learners = noisy_plane(rng), list(map(ridge, ALPHAS))
    search = grid_search(3).fit(X, y)
    selector = selection.ModelSelector(learners, mean_squared_error, 3).fit(X, y)
    assert selector.scores_ == pytest.approx(-search.cv_results_["mean_test_score"])
    assert selector.predict(X) == pytest.approx(search.predict(X))
    assert selection.simplest_best(np.array(selector.scores_), np.arange(3), 0.0) == search.best_index_
    nested = model_selection.cross_validate(
        grid_search(2), X, y, scoring=SCORING, cv=3, return_estimator=True
    )
    score, chosen = selection.nested_kfold(learners, mean_squared_error, X, y, 3, 2)
    assert score == pytest.approx(-nested["test_score"].mean())
    assert chosen == [each.best_index_ for each in nested["estimator"]]

"""The four core references, against scikit-learn and against brute force."""

import csv
from itertools import product
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import metrics, model_selection
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier
from support import ROOT


def solution(name):
    return SimpleNamespace(**run_path(str(ROOT / "reference" / name / "solution.py")))


errors, space, trees, folds = map(
    solution, ["error_metrics", "hypothesis_space", "decision_tree", "cross_validation"]
)


@pytest.fixture(params=range(12))
def rng(request):
    return np.random.default_rng(request.param)


def test_regression_metrics_match_scikit_learn(rng):
    size = rng.integers(1, 201)
    pair = rng.integers(-1000, 1000, size), rng.normal(0, 10 ** rng.uniform(-3, 5), size)
    assert errors.mse(*pair) == pytest.approx(metrics.mean_squared_error(*pair))
    assert errors.rmse(*pair) == pytest.approx(metrics.root_mean_squared_error(*pair))
    assert errors.mae(*pair) == pytest.approx(metrics.mean_absolute_error(*pair))


def test_classification_metrics_match_scikit_learn(rng):
    y_true, y_pred = rng.integers(-2, 3, (2, 150))
    assert errors.accuracy(y_true, y_pred) == pytest.approx(metrics.accuracy_score(y_true, y_pred))
    labels, scores = (y_true > 0).astype(int), rng.normal(y_true).round(rng.integers(3))
    assert errors.roc_auc(labels, scores) == pytest.approx(metrics.roc_auc_score(labels, scores))


INPUTS = np.array(list(product((0, 1), repeat=4)))
FUNCTIONS = np.array(list(product((0, 1), repeat=16)), np.int8)  # a truth table in each row


def check_against_every_function(X, y):
    """List the truth tables that fit. A rule fits just if its own table is among them."""
    fitting = FUNCTIONS[(FUNCTIONS[:, X @ [8, 4, 2, 1]] == y).all(axis=1)]
    assert space.count_consistent(X, y) == len(fitting)

    def fits(m, columns):
        return (fitting == [sum(row[c] for c in columns) >= m for row in INPUTS]).all(axis=1).any()

    subsets = [tuple(np.flatnonzero(mask).tolist()) for mask in INPUTS]
    conjunctions = sorted(columns for columns in subsets if fits(len(columns), columns))
    rules = sorted((m, c) for c, m in product(subsets, range(1, 5)) if m <= len(c) and fits(m, c))
    assert sorted(space.consistent_conjunctions(X, y)) == conjunctions
    assert sorted(space.consistent_m_of_n(X, y)) == rules
    assert sorted(c for c in subsets if space.first_counterexample(c, X, y) is None) == conjunctions
    return len(fitting), conjunctions, rules


def test_the_lecture_against_all_65536_functions():
    table = np.loadtxt(ROOT / "assignments/hypothesis_space/data/lecture.csv", int, delimiter=",", skiprows=1)
    X, y = table[:, :4], table[:, 4]
    assert space.count_functions(4) == len(FUNCTIONS) == 65_536
    assert check_against_every_function(X, y) == (512, [], [(2, (0, 2, 3))])
    numbered_from_one = {(): 1, (0,): 3, (1,): 2, (2,): 1, (3,): 7, (2, 3): 4}
    for mask in INPUTS:
        rule = tuple(np.flatnonzero(mask).tolist())
        assert space.first_counterexample(rule, X, y) + 1 == numbered_from_one.get(rule, 3)


@pytest.mark.parametrize("rows", [0, 3, 12])
def test_other_data_against_all_65536_functions(rng, rows):
    X = rng.integers(0, 2, (rows, 4))
    y = (X[:, 1:].sum(axis=1) >= rng.integers(1, 4)) ^ (rng.random(rows) < 0.1)
    check_against_every_function(X, y.astype(int))


def bits(first, second):
    return metrics.mutual_info_score(first, second) / np.log(2)


def test_entropy_and_gain_match_scikit_learn(rng):
    values, labels = rng.choice(list("abcde"), (2, rng.integers(20, 41))).tolist()
    assert trees.class_distribution(labels) == {c: np.mean(np.array(labels) == c) for c in set(labels)}
    assert trees.entropy(labels) == pytest.approx(bits(labels, labels))
    rows = [{"letter": value} for value in values]
    assert trees.information_gain(rows, labels, "letter") == pytest.approx(bits(values, labels))


def test_trees_match_scikit_learn_on_binary_attributes(rng):
    """There CART with entropy is ID3. Only ties may differ, so compare what a tie cannot change."""
    X, labels, names = rng.integers(0, 2, (40, 4)), rng.choice(list("xyz"), 40).tolist(), list("ABCD")
    rows = [dict(zip(names, map(str, row), strict=True)) for row in X]
    tree = trees.build_tree(rows, labels, names)
    peer = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(X, labels)
    root = names.index(next(iter(tree)))
    assert bits(X[:, root], labels) == pytest.approx(bits(X[:, peer.tree_.feature[0]], labels))
    for row, shares in zip(rows, peer.predict_proba(X), strict=True):
        assert trees.predict(tree, row, "unseen") in peer.classes_[shares == shares.max()]


def test_play_tennis_has_the_lectures_figures():
    with (ROOT / "assignments/decision_tree/data/play_tennis.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    labels = [row.pop("PlayTennis") for row in rows]
    gains = [trees.information_gain(rows, labels, name) for name in rows[0]]
    assert trees.entropy(labels) == pytest.approx(0.9402859587, abs=1e-10)
    assert gains == pytest.approx([0.2467498198, 0.0292225657, 0.1518355014, 0.0481270304], abs=1e-10)


def listed(splits):
    return [(list(train), list(validation)) for train, validation in splits]


def test_folds_match_scikit_learn():
    for n in range(2, 20):
        assert listed(folds.leave_one_out(n)) == listed(model_selection.LeaveOneOut().split(range(n)))
        for k in range(2, n + 1):
            assert listed(folds.kfold_indices(n, k)) == listed(model_selection.KFold(k).split(range(n)))


def test_cross_validate_matches_scikit_learn(rng):
    X, y, k = rng.normal(size=(23, 3)), rng.normal(size=23), int(rng.integers(2, 7))
    scores = model_selection.cross_val_score(Ridge(), X, y, cv=k, scoring="neg_mean_squared_error")
    ours = folds.cross_validate(lambda X, y: Ridge().fit(X, y).predict, metrics.mean_squared_error, X, y, k)
    assert ours == pytest.approx(-scores.mean())


def test_train_test_split_draws_every_row_equally_often():
    y = np.arange(10.0)
    drawn = np.concatenate([folds.train_test_split(y[:, None], y, 3, seed)[3] for seed in range(2000)])
    assert np.bincount(drawn.astype(int)) / 2000 == pytest.approx([0.3] * 10, abs=0.05)

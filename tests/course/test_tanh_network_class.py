"""Hand-ins for `tanh_network` that are written unlike the reference, through the real command."""

import html
from textwrap import dedent

import pytest
from support import ROOT, autograder, notebook, read_grades, write_files

QUESTIONS = ["affine", "tanh", "cross_entropy", "step", "descend", "loss_and_gradients", "fit"]
FULL = dict(zip(QUESTIONS, [8, 5, 8, 5, 5, 7, 10], strict=True))

LAYERS = """
    from dataclasses import dataclass
    import numpy as np

    @dataclass
    class Saved:
        inputs: np.ndarray
        weights: np.ndarray

    def affine_forward(X, W, b):
        return X.dot(W) + b, Saved(X, W)

    def affine_backward(d_out, cache):
        return [d_out.dot(cache.weights.T), cache.inputs.T.dot(d_out), np.ones(len(d_out)) @ d_out]

    def tanh_forward(A):
        return np.tanh(A), (A,)

    def tanh_backward(d_out, cache):
        return (1 - np.tanh(cache[0]) ** 2) * d_out

    def cross_entropy(scores, y):
        n, top = len(y), scores.max(1)
        log_sums = top + np.log(np.exp(scores.T - top).sum(0))
        d_scores = np.exp(scores.T - log_sums).T
        d_scores[range(n), y] -= 1
        return np.mean(log_sums - scores[range(n), y]), d_scores / n
"""
OPTIMISER = """
    import copy

    def step(params, grads, rate, lam):
        new = copy.deepcopy(params)
        for key in new:
            new[key] -= rate * (grads[key] + (2 * lam * params[key] if key[0] == "W" else 0))
        return new

    def descend(objective, params, rate, lam, steps):
        history = []
        while len(history) < steps:
            E, grads = objective(params)
            history += [E + lam * sum((v * v).sum() for k, v in params.items() if k[0] == "W")]
            params = step(params, grads, rate, lam)
        return params, history
"""
NETWORK = """
    import numpy as np
    from gradients import numerical_gradient
    from layers import *
    from optimiser import descend

    def loss_and_gradients(params, X, y):
        A, c1 = affine_forward(X, params["W1"], params["b1"])
        H, c2 = tanh_forward(A)
        S, c3 = affine_forward(H, params["W2"], params["b2"])
        E, d = cross_entropy(S, y)
        g = {}
        d, g["W2"], g["b2"] = affine_backward(d, c3)
        d, g["W1"], g["b1"] = affine_backward(tanh_backward(d, c2), c1)
        return E, g

    def fit(X, y, units=20):
        start = {"W1": np.random.randn(2, units), "b1": np.random.randn(units)}
        start |= {"W2": np.zeros((units, 3)), "b2": np.zeros(3)}
        return descend(lambda p: loss_and_gradients(p, X, y), start, 0.8, 1e-5, 500)[0]

    print(numerical_gradient(np.sum, np.ones(2)))
"""
LIBRARY_FIT = """
    def fit(X, y):
        from sklearn.neural_network import MLPClassifier as Net
        net = Net([16], activation="tanh", solver="lbfgs").fit(X, y)
        return dict(zip(["W1", "W2", "b1", "b2"], net.coefs_ + net.intercepts_))
"""


def changed(source, old, new):
    assert old in source
    return source.replace(old, new)


def hand_in(layers=LAYERS, optimiser=OPTIMISER, network=NETWORK):
    return {"layers.py": layers, "optimiser.py": optimiser, "tanh_network.py": network}


CLASS = {
    "script": hand_in(),
    "notebook": {
        "layers.py": LAYERS,
        "optimiser.py": OPTIMISER,
        "tanh_network.ipynb": notebook("%load_ext autoreload\n%autoreload 2", *dedent(NETWORK).split("\n\n")),
    },
    "writefile": {
        "layers.py": "def affine_forward(X, W, b):\n    raise NotImplementedError",
        "tanh_network.ipynb": notebook(
            "%load_ext autoreload\n%autoreload 2\nimport layers\nimport optimiser",
            "%%writefile layers.py" + dedent(LAYERS),
            "%%writefile optimiser.py" + dedent(OPTIMISER),
            dedent(NETWORK),
        ),
    },
    "no_chain_rule": hand_in(layers=changed(LAYERS, "** 2) * d_out", "** 2)")),
    "in_place": hand_in(optimiser=changed(OPTIMISER, "copy.deepcopy(params)", "dict(params)")),
    "half_decay": hand_in(optimiser=changed(OPTIMISER, "2 * lam", "lam")),
    "clipped": hand_in(
        layers=changed(
            LAYERS, "log_sums - scores[range(n), y]", "(log_sums - scores[range(n), y]).clip(0, 30)"
        )
    ),
    "two_units": hand_in(network=changed(NETWORK, "units=20", "units=2")),
    "library": hand_in(network=NETWORK + LIBRARY_FIT),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tanh_network")
    for student, files in CLASS.items():
        write_files(folder / "class" / student, files)
    autograder("grade", ROOT / "assignments/tanh_network", "class", "--out", "out", "--jobs", 1, cwd=folder)
    return folder / "out"


def points_of(out, student):
    row = read_grades(out)[student]
    return {question: float(row[question]) for question in QUESTIONS}


@pytest.mark.parametrize(
    ("student", "lower"),
    [
        ("script", {}),
        ("notebook", {}),
        ("writefile", {}),
        ("no_chain_rule", {"tanh": 0}),
        ("in_place", {"step": 4}),
        ("half_decay", {"step": 0}),
        ("clipped", {"cross_entropy": 6}),
        ("library", {"fit": 0}),
    ],
)
def test_a_slip_costs_only_its_own_question(out, student, lower):
    assert points_of(out, student) == FULL | lower


def test_a_network_that_is_too_small_earns_a_share(out):
    assert 1 < points_of(out, "two_units")["fit"] < 6


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("no_chain_rule", "d_out is not used."),
        ("half_decay", "half as large as it should be"),
        ("library", "sklearn.neural_network"),
    ],
)
def test_feedback_names_what_went_wrong(out, student, words):
    assert words in html.unescape((out / "feedback" / f"{student}.html").read_text(encoding="utf-8"))

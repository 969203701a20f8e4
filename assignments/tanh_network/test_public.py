"""Small worked examples, and a gradient check of each backward pass against your own forward pass."""

import numpy as np
from gradients import numerical_gradient
from hypothesis import given, settings

from autograder import as_array, as_dict, as_list, as_number, assert_same, generators, question

X, Y = np.array([[1.0, 2.0], [0.0, -1.0]]), np.array([0, 2])
PARAMS = {
    "W1": np.array([[1.0, -1.0], [0.5, 2.0]]),
    "b1": np.array([0.0, -1.0]),
    "W2": np.array([[1.0, 0.0, -1.0], [2.0, -1.0, 0.5]]),
    "b2": np.array([0.0, 0.5, 0.0]),
}


def pair(result):
    return as_list(result, length=2)


def assert_gradient(found, f, at, name):
    assert_same(found, numerical_gradient(f, at), f"Your {name} is not the measured gradient.", abs=1e-6)


def read_spirals(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :2], table[:, 2].astype(int)


def accuracy(params, X, y):
    """The tests run the network themselves, so only its parameters count."""
    params = as_dict(params)
    assert params.keys() >= PARAMS.keys(), "`fit` must return a dict with W1, b1, W2 and b2."
    W1 = as_array(params["W1"], (2, None))
    units = W1.shape[1]
    b1, W2 = as_array(params["b1"], (units,)), as_array(params["W2"], (units, 3))
    scores = np.tanh(X @ W1 + b1) @ W2 + as_array(params["b2"], (3,))
    return np.mean(scores.argmax(axis=1) == y)


@question("affine", points=1)
def test_affine_example(student):
    """Two examples through a layer with three outputs, and back."""
    out, cache = pair(student.layers.affine_forward(X, PARAMS["W2"], PARAMS["b2"]))
    assert_same(out, [[5.0, -1.5, 0.0], [-2.0, 1.5, -0.5]])
    gradients = [[-1.0, 3.0], [-1.0, -0.5]], [[1.0, 0.0, 2.0], [2.0, -1.0, 3.0]], [1.0, 1.0, 3.0]
    assert_same(student.layers.affine_backward(np.array([[1.0, 0, 2], [0, 1, 1]]), cache), gradients)


@question("affine", points=1)
@settings(max_examples=3)
@given(generators())
def test_affine_gradient_check(student, rng):
    """`d_W` agrees with your own forward pass."""
    W, d_out = rng.normal(size=(2, 2, 3)).round(1)

    def forward(W):
        return pair(student.layers.affine_forward(X, W, PARAMS["b2"]))

    _, d_W, _ = as_list(student.layers.affine_backward(d_out, forward(W)[1]), length=3)
    assert_gradient(d_W, lambda W: np.sum(as_array(forward(W)[0], (2, 3)) * d_out), W, "d_W")


@question("tanh", points=1)
def test_tanh_example(student):
    """The handout's example."""
    out, cache = pair(student.layers.tanh_forward(np.array([[0.5, -2.0]])))
    assert_same(out, [[0.46211716, -0.96402758]])
    assert_same(student.layers.tanh_backward(np.array([[1.0, 3.0]]), cache), [[0.78644773, 0.21195247]])


@question("cross_entropy", points=1)
def test_equal_scores(student):
    """With three equal scores, each probability is 1/3 and the loss is ln 3."""
    gradient = np.array([[-2, 1, 1], [1, 1, -2]]) / 6
    assert_same(student.layers.cross_entropy(np.zeros((2, 3)), Y), (np.log(3), gradient), abs=1e-6)


@question("cross_entropy", points=1)
@settings(max_examples=3)
@given(generators())
def test_cross_entropy_gradient_check(student, rng):
    """`d_scores` agrees with your own loss."""
    scores = rng.normal(size=(2, 3)).round(1)
    _, d_scores = pair(student.layers.cross_entropy(scores, Y))
    assert_gradient(
        d_scores, lambda s: as_number(pair(student.layers.cross_entropy(s, Y))[0]), scores, "d_scores"
    )


@question("step", points=1)
def test_step_example(student):
    """The handout's example."""
    params = {"W": np.array([[2.0, -1.0]]), "b": np.array([1.0, 0.0])}
    grads = {"W": np.array([[1.0, 3.0]]), "b": np.array([4.0, -2.0])}
    assert_same(student.optimiser.step(params, grads, 0.1, 0.25), {"W": [[1.8, -1.25]], "b": [0.6, 0.2]})


@question("descend", points=1)
def test_descent_of_a_parabola(student):
    """On E = b ** 2 with a rate of 0.25, each step halves b."""

    def parabola(params):
        b = as_array(as_dict(params)["b"], (1,))
        return float(b @ b), {"b": 2 * b}

    found = student.optimiser.descend(parabola, {"b": np.array([8.0])}, 0.25, 0.0, 3)
    assert_same(found, ({"b": [1.0]}, [64.0, 16.0, 4.0]))


@question("loss_and_gradients", points=1)
def test_loss_of_a_small_network(student):
    """The loss of a network with two hidden units, and the gradient of its first offsets."""
    loss, grads = pair(student.loss_and_gradients(PARAMS, X, Y))
    assert_same(loss, 0.90448613)
    assert_same(as_dict(grads).get("b1"), [0.32708059, -0.01102632], "This is your grads['b1'].", abs=1e-6)


@question("fit", points=2)
def test_training_accuracy(student):
    """The network gets 80% of its own training points right.

    Plot the costs. If they still fall at the end, raise the rate or take more steps.
    """
    spirals = read_spirals("data/spirals.csv")
    share = accuracy(student.fit(*spirals), *spirals)
    assert share >= 0.8, f"It gets {share:.1%} right."

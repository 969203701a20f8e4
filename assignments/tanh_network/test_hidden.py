"""Gradients are measured on the reference's forward passes, so they do not rest on its backward ones."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_public import accuracy, assert_gradient, pair, read_spirals

from autograder import as_array, as_dict, as_list, assert_same, partial_credit, question

sizes = st.integers(1, 4)
classes = st.integers(2, 4)
rates = st.sampled_from([0.1, 0.003, 0.4])
penalties = st.sampled_from([0.2, 0.0, 0.001])


def matrices(*shapes):
    """The shapes are the seed, so that Hypothesis's examples are all different in shape."""
    rng = np.random.default_rng([size for shape in shapes for size in shape])
    return [rng.uniform(-2, 2, shape).round(2) for shape in shapes]


def labels(n, k):
    return np.random.default_rng([n, k]).integers(k, size=n)


def named_arrays(size, names=("W1", "b1", "W_out", "scale", "bW")):
    """Parameters, and a second dict in another order. Shape does not tell a weight from an offset."""
    shapes = [(size, 2), (2,), (size,), (1, size), (3,)]
    arrays = matrices(*shapes, *shapes)
    return dict(zip(names, arrays[:5], strict=True)), dict(zip(names[::-1], arrays[:4:-1], strict=True))


@question("affine", points=2)
@settings(max_examples=15)
@given(sizes, sizes, sizes)
@example(3, 3, 3)
def test_affine_forward(student, n, d, m):
    """The output, for any sizes.

    The offsets are added to every row, also when the output is square.
    """
    X, W, b = matrices((n, d), (d, m), (m,))
    assert_same(pair(student.layers.affine_forward(X, W, b))[0], X @ W + b)


@question("affine", points=4)
@settings(max_examples=15)
@given(sizes, sizes, sizes)
@example(3, 3, 3)
@example(1, 1, 1)
def test_affine_backward(student, n, d, m):
    """All three gradients, for any sizes, after another layer's forward pass.

    A network has two affine layers, so all that the backward pass needs must be in the cache.
    """
    X, W, b, d_out = matrices((n, d), (d, m), (m,), (n, m))
    _, cache = pair(student.layers.affine_forward(X, W, b))
    student.layers.affine_forward(X + 1, W - 1, b)
    d_X, d_W, d_b = as_list(student.layers.affine_backward(d_out, cache), length=3)
    assert_gradient(d_X, lambda X: np.sum((X @ W + b) * d_out), X, "d_X")
    assert_gradient(d_W, lambda W: np.sum((X @ W + b) * d_out), W, "d_W")
    assert_gradient(d_b, lambda b: np.sum((X @ W + b) * d_out), b, "d_b")


@question("tanh", points=3)
@settings(max_examples=10)
@given(sizes, sizes)
def test_tanh(student, n, m):
    """The output and the gradient, for any sizes, after another forward pass."""
    A, d_out = matrices((n, m), (n, m))
    out, cache = pair(student.layers.tanh_forward(A))
    assert_same(out, np.tanh(A))
    student.layers.tanh_forward(A + 1)
    assert_gradient(
        student.layers.tanh_backward(d_out, cache), lambda A: np.sum(np.tanh(A) * d_out), A, "d_A"
    )


@question("tanh", points=1)
def test_saturated_tanh(student):
    """Far from 0, the output is 1 or -1 and the gradient is 0.

    exp overflows at about 710. The library's tanh does not.
    """
    out, cache = pair(student.layers.tanh_forward(np.array([[3000.0, 0.0, -900.0]])))
    assert_same(out, [[1.0, 0.0, -1.0]])
    assert_same(student.layers.tanh_backward(np.full((1, 3), 2.0), cache), [[0.0, 2.0, 0.0]], abs=1e-6)


@question("cross_entropy", points=4)
@settings(max_examples=15)
@given(sizes, classes)
@example(3, 3)
def test_cross_entropy(student, reference, n, k):
    """The loss and its gradient, for any scores.

    Each row has a softmax of its own. A class may be missing from y, so count the columns of the scores.
    """
    [scores], y = matrices((n, k)), labels(n, k)
    loss, d_scores = pair(student.layers.cross_entropy(scores, y))
    assert_same(loss, reference.layers.cross_entropy(scores, y)[0])
    assert_gradient(d_scores, lambda s: reference.layers.cross_entropy(s, y)[0], scores, "d_scores")


@question("cross_entropy", points=2)
@pytest.mark.parametrize(
    ("scores", "loss", "gradient"),
    [
        ([[2000, 2000], [-3000, -3000]], np.log(2), [[-0.25, 0.25], [0.25, -0.25]]),
        ([[-500, 1500], [0, 1000]], 1000.0, [[-0.5, 0.5], [0.0, 0.0]]),
    ],
)
def test_huge_scores(student, scores, loss, gradient):
    """Scores in the thousands, and a network that is sure and wrong.

    Shift each row by its own largest score. Then ln p is the shifted score less the logarithm of a sum.
    """
    found = student.layers.cross_entropy(np.array(scores, dtype=float), np.array([0, 1]))
    assert_same(found, (loss, gradient), abs=1e-6)


@question("step", points=4)
@settings(max_examples=12)
@given(sizes, rates, penalties)
def test_step(student, reference, size, rate, lam):
    """One step on any parameters.

    The name alone tells a weight, and the two dicts may list their keys in different orders.
    """
    params, grads = named_arrays(size)
    found = student.optimiser.step(params, grads, rate, lam)
    assert_same(found, reference.optimiser.step(params, grads, rate, lam))


def bowl(centre):
    def objective(params):
        gaps = {name: as_array(as_dict(params)[name], at.shape) - at for name, at in centre.items()}
        return float(sum(np.sum(gap**2) for gap in gaps.values()) / 2), gaps

    return objective


@question("descend", points=2)
@settings(max_examples=8)
@given(sizes, rates, penalties, st.integers(0, 5))
@example(2, 0.1, 0.2, 0)
@example(2, 0.1, 0.2, 3)
def test_where_descent_ends(student, reference, size, rate, lam, steps):
    """The parameters after any number of steps.

    Each step needs the gradient at the place where it starts.
    """
    params, centre = named_arrays(size)
    found, _ = pair(student.optimiser.descend(bowl(centre), params, rate, lam, steps))
    assert_same(found, reference.optimiser.descend(bowl(centre), params, rate, lam, steps)[0])


@question("descend", points=2)
@settings(max_examples=8)
@given(sizes, rates, penalties, st.integers(0, 5))
@example(2, 0.1, 0.2, 3)
def test_costs_of_descent(student, reference, size, rate, lam, steps):
    """The cost before each step.

    J includes the penalty, which covers the weights alone.
    """
    params, centre = named_arrays(size)
    _, found = pair(student.optimiser.descend(bowl(centre), params, rate, lam, steps))
    assert_same(found, reference.optimiser.descend(bowl(centre), params, rate, lam, steps)[1])


@question("loss_and_gradients", points=6)
@settings(max_examples=6)
@given(sizes, sizes, sizes, classes)
@example(3, 3, 3, 3)
@example(4, 2, 1, 3)
def test_network_gradient_check(student, reference, n, d, units, k):
    """The loss of any network, and a gradient check of every parameter.

    Go back through every layer in reverse, each with its own cache.
    """
    X, *arrays = matrices((n, d), (units, k), (k,), (d, units), (units,))
    params, y = dict(zip(["W2", "b2", "W1", "b1"], arrays, strict=True)), labels(n, k)

    def loss_with(name):
        return lambda value: reference.loss_and_gradients(params | {name: value}, X, y)[0]

    loss, grads = pair(student.loss_and_gradients(params, X, y))
    assert_same(loss, reference.loss_and_gradients(params, X, y)[0])
    grads = as_dict(grads)
    for name, value in params.items():
        assert_gradient(grads.get(name), loss_with(name), value, f"grads[{name!r}]")


@question("fit", points=8)
def test_accuracy_on_new_points(student):
    """The accuracy on 1,200 new points: 55% earns nothing, and 95% everything.

    Train on the X and y that you are given. Too few units or steps, or too large a penalty, under-fit.
    """
    # Turning the plane makes weights that were trained elsewhere and pasted in useless.
    turn = np.array([[np.cos(1.9), np.sin(1.9)], [-np.sin(1.9), np.cos(1.9)]])
    (X, y), (X_new, y_new) = read_spirals("data/spirals.csv"), read_spirals("hidden_data/held_out.csv")
    share = accuracy(student.fit(X @ turn, y), X_new @ turn, y_new)
    partial_credit((share - 0.55) / 0.4, f"Your accuracy is {share:.1%}.")

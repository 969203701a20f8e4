"""A tanh network from scratch."""

import layers
import numpy as np
import optimiser


def load_spirals():  # given
    """Return (X, y): 300 points of the plane, and their classes 0, 1 and 2."""
    table = np.loadtxt("data/spirals.csv", delimiter=",", skiprows=1)
    return table[:, :2], table[:, 2].astype(int)


def initial_parameters(n_inputs, n_hidden, n_classes, seed=0):  # given
    """Return random weights, so that the units differ from the start, and offsets of 0."""
    rng = np.random.default_rng(seed)
    return {
        "W1": rng.normal(0, n_inputs**-0.5, (n_inputs, n_hidden)),
        "b1": np.zeros(n_hidden),
        "W2": rng.normal(0, n_hidden**-0.5, (n_hidden, n_classes)),
        "b2": np.zeros(n_classes),
    }


def loss_and_gradients(params, X, y):
    """Return (E, grads): the network's cross-entropy with no penalty, and a dict like `params`."""
    inputs, first = layers.affine_forward(X, params["W1"], params["b1"])
    hidden, squashing = layers.tanh_forward(inputs)
    scores, second = layers.affine_forward(hidden, params["W2"], params["b2"])
    loss, d_scores = layers.cross_entropy(scores, y)
    d_hidden, d_W2, d_b2 = layers.affine_backward(d_scores, second)
    _, d_W1, d_b1 = layers.affine_backward(layers.tanh_backward(d_hidden, squashing), first)
    return loss, {"W1": d_W1, "b1": d_b1, "W2": d_W2, "b2": d_b2}


def fit(X, y):
    """Return the parameters of a network that you have trained on the spirals X and y."""
    start = initial_parameters(2, n_hidden=16, n_classes=3)
    params, _ = optimiser.descend(lambda p: loss_and_gradients(p, X, y), start, rate=1.0, lam=1e-4, steps=400)
    return params

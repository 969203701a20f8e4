"""The gradient skips the tanh on its way back.

Every forward pass has its backward pass. Put tanh_backward between the two affine layers.
"""

import layers
import numpy as np


def loss_and_gradients(params, X, y):
    hidden = np.tanh(X @ params["W1"] + params["b1"])
    loss, d_scores = layers.cross_entropy(hidden @ params["W2"] + params["b2"], y)
    d_hidden = d_scores @ params["W2"].T
    return loss, {
        "W1": X.T @ d_hidden,
        "b1": d_hidden.sum(0),
        "W2": hidden.T @ d_scores,
        "b2": d_scores.sum(0),
    }

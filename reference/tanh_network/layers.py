"""The network's layers. Each forward pass returns a cache of whatever its backward pass will need."""

import numpy as np


def affine_forward(X, W, b):
    """Return (out, cache), where out = X W + b has a row for each row of X."""
    return X @ W + b, (X, W)


def affine_backward(d_out, cache):
    """Return (d_X, d_W, d_b), each with the shape of the argument that it belongs to."""
    X, W = cache
    return d_out @ W.T, X.T @ d_out, d_out.sum(axis=0)


def tanh_forward(A):
    """Return (out, cache), where out is the tanh of each entry of A."""
    out = np.tanh(A)
    return out, out


def tanh_backward(d_out, cache):
    """Return d_A, with the shape of A."""
    return d_out * (1 - cache**2)


def cross_entropy(scores, y):
    """Return (loss, d_scores): the mean of -ln(softmax probability of the right class), and its gradient.

    Scores may be in the thousands, and the loss must still be right.
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    is_right = y[:, None] == np.arange(scores.shape[1])
    return -log_p[is_right].mean(), (np.exp(log_p) - is_right) / len(y)

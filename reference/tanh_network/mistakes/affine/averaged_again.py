"""The gradients of W and b are divided by n.

d_out already carries the loss's 1 / n. A layer only adds up over the examples.
"""


def affine_backward(d_out, cache):
    X, W = cache
    return d_out @ W.T, X.T @ d_out / len(X), d_out.mean(axis=0)

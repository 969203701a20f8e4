"""d_b has the shape (1, m).

A gradient has the shape of its parameter, and b is 1-D. Leave out keepdims.
"""


def affine_backward(d_out, cache):
    X, W = cache
    return d_out @ W.T, X.T @ d_out, d_out.sum(axis=0, keepdims=True)

"""d_b is summed along the wrong axis.

Each offset is added to every example, so its gradient is the sum down its column.
"""


def affine_backward(d_out, cache):
    X, W = cache
    return d_out @ W.T, X.T @ d_out, d_out.sum(axis=1)

import numpy as np


def affine_forward(X, W, b):
    def backward(d_out):
        return np.einsum("nm,dm->nd", d_out, W), np.einsum("nd,nm->dm", X, d_out), sum(d_out)

    return np.dot(X, W) + b[None, :], backward


def affine_backward(d_out, cache):
    return cache(d_out)

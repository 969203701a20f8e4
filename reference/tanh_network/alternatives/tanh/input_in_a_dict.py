import numpy as np


def tanh_forward(A):
    return np.tanh(A), {"input": A.copy()}


def tanh_backward(d_out, cache):
    return d_out / np.cosh(np.minimum(np.abs(cache["input"]), 300)) ** 2

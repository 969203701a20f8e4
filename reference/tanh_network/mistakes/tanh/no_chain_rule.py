"""d_out is not used.

The derivative of tanh is only this layer's link of the chain. Multiply it by d_out, entry by entry.
"""


def tanh_backward(d_out, cache):
    return 1 - cache**2

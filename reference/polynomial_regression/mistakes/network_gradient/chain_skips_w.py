"""The chain rule skips the output weight.

A unit reaches the output through w[j], so d_v[j] and d_b[j] both carry a factor w[j].
"""

from solution import _hidden


def network_gradient(w0, w, v, b, x, y, lam):
    hidden = _hidden(v, b, x)
    d_output = 2 * (w0 + hidden @ w - y) / len(x)
    d_input = d_output[:, None] * (1 - hidden**2)
    return d_output.sum(), d_output @ hidden + 2 * lam * w, x @ d_input + 2 * lam * v, d_input.sum(axis=0)

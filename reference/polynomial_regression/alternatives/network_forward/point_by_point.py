"""Plain loops over points and units."""

import math


def network_forward(w0, w, v, b, x):
    return [w0 + sum(w[j] * math.tanh(v[j] * value + b[j]) for j in range(len(w))) for value in x]

"""Plain loops over points and units."""

import math
import statistics


def network_cost(w0, w, v, b, x, y, lam):
    units = list(zip(w, v, b, strict=True))
    outputs = [
        w0 + sum(out * math.tanh(slope * value + offset) for out, slope, offset in units) for value in x
    ]
    error = statistics.fmean((output - label) ** 2 for output, label in zip(outputs, y, strict=True))
    return error + lam * sum(out**2 + slope**2 for out, slope, _ in units)

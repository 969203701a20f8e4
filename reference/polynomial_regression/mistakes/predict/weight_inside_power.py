"""The weight is raised to the power too.

Each term is w[j] * x ** j, not (w[j] * x) ** j.
"""

import numpy as np


def predict(w, x):
    return np.full(len(x), w[0]) + sum((w[j] * x) ** j for j in range(1, len(w)))

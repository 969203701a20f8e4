"""The penalty is divided by n too.

Only the squared errors are averaged. Add lam * C afterwards.
"""

import numpy as np
from solution import predict


def regularised_cost(w, x, y, lam):
    return (np.sum((predict(w, x) - y) ** 2) + lam * np.sum(w[1:] ** 2)) / len(x)

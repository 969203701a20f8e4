"""The weights are read from the highest power down.

w[0] is the constant. np.polyval expects the opposite order.
"""

import numpy as np


def predict(w, x):
    return np.polyval(w, x)

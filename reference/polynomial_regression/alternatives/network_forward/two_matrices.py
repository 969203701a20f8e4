"""Two layers as matrices, with a constant input for the offsets."""

import numpy as np


def network_forward(w0, w, v, b, x):
    ones = np.ones(len(x))
    hidden = np.tanh(np.column_stack([b, v]) @ np.vstack([ones, x]))
    return np.append(w0, w) @ np.vstack([ones, hidden])

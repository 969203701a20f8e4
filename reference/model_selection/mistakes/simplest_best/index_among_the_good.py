"""The index counts only the candidates that are good enough.

After filtering, positions change. Keep the original indices, for example with np.flatnonzero.
"""

import numpy as np


def simplest_best(errors, complexities, tolerance):
    good = errors <= errors.min() + tolerance
    return np.lexsort((errors[good], complexities[good]))[0]

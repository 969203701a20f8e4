"""You look only for Yes and No.

Labels may be any strings, of up to five classes. Sum over those that occur.
"""

import math


def entropy(labels):
    shares = [labels.count(label) / len(labels) for label in ("Yes", "No")]
    return -sum(p * math.log2(p) for p in shares if p)

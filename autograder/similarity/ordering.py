"""Orders texts so that alike ones are neighbours."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

_COLUMNS = 512  # words share columns, so that memory does not grow with the vocabulary


def alike_together(texts: Sequence[str]) -> list[int]:
    """Positions in `texts`: the shortest first, then each time the nearest one by its words."""
    present = np.zeros((len(texts), _COLUMNS), np.float32)
    for row, text in zip(present, texts, strict=True):
        row[[crc32(word.encode()) % _COLUMNS for word in set(re.findall(r"\w+", text.lower()))]] = 1
    weighted = present * np.log((len(texts) + 1) / (present.sum(axis=0) + 0.5))
    weighted /= np.linalg.norm(weighted, axis=1, keepdims=True) + 1e-9
    nearness = weighted @ weighted.T
    order = sorted(range(len(texts)), key=lambda position: len(texts[position]))[:1]
    while len(order) < len(texts):
        nearness[:, order[-1]] = -1
        order.append(int(nearness[order[-1]].argmax()))
    return order

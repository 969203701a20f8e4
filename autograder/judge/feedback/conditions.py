"""Finds what the failing inputs share and the passing ones lack."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from autograder.judge.feedback.features import Features
from autograder.judge.feedback.samples import Sample

# About a hundred features are tried, so one that fits by chance once in a thousand would often be found.
_CHANCE = 1e-4
_CHANCE_OF_EDGE_CASE = 0.05
_LEAST_FAILING_SHARE = 0.6


class Condition(NamedTuple):
    words: str
    failing_share: float  # of the inputs that meet it


def find_condition(failing: Sequence[Sample], passing: Sequence[Sample]) -> Condition | None:
    """Every failing input meets it, and few of the others do. Each input counts once."""
    failing = list({one.key: one for one in failing}.values())
    keys = {one.key for one in failing}
    passing = list({one.key: one for one in passing if one.key not in keys}.values())
    if not passing:
        return None
    with np.errstate(all="ignore"):
        found = list(_candidates(failing, passing))
    return max(found, key=lambda one: one.failing_share, default=None)


def _candidates(failing: Sequence[Sample], passing: Sequence[Sample]) -> Iterator[Condition]:
    features = Features(max(failing, key=lambda one: len(one.arguments)))
    most_passing = len(failing) * (1 / _LEAST_FAILING_SHARE - 1)
    for feature in features:
        if all(map(feature.holds, failing)):
            meeting = 0
            for one in passing:
                meeting += bool(feature.holds(one))
                if meeting > most_passing:
                    break
            else:
                limit = _CHANCE_OF_EDGE_CASE if feature.is_edge_case and not meeting else _CHANCE
                if _chance(len(failing), meeting, len(passing)) <= limit:
                    yield Condition(feature.words, len(failing) / (len(failing) + meeting))
                    if not meeting:
                        return
    # A bound is fitted to the inputs, and larger ones fail more often for any reason. So it must be exact.
    if _chance(len(failing), 0, len(passing)) <= _CHANCE:
        for measure in features.measures():
            bad, good = (np.array([measure.of(one) for one in group]) for group in (failing, passing))
            if bad.min() > good.max():
                yield Condition(measure.large, 1)
            elif bad.max() < good.min():
                yield Condition(measure.small, 1)


def _chance(failing: int, passing_that_meet: int, passing: int) -> float:
    """That failures scattered at random would all fall on the inputs that meet a condition."""
    return math.comb(failing + passing_that_meet, failing) / math.comb(failing + passing, failing)

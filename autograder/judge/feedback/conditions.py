"""Finds what the failing inputs share and the passing ones lack."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from autograder.judge.feedback.features import Feature, Features, FeatureScope
from autograder.judge.feedback.samples import Sample

# About a hundred features are tried, so one that fits by chance once in a thousand would often be found.
_CHANCE = 1e-4
_CHANCE_OF_EDGE_CASE = 0.1
_CHANCE_OF_BOUND = 0.01
# Of the inputs that meet a condition, the share that must fail.
_CLOSE_FIT = 0.85
_LOOSE_FIT = 0.25


def find_condition(failing: Sequence[Sample], passing: Sequence[Sample], *, closely: bool = False) -> str:
    """Words that are true of every failing input, and of few others. Each input counts once."""
    failing = list({one.key: one for one in failing}.values())
    keys = {one.key for one in failing}
    passing = list({one.key: one for one in passing if one.key not in keys}.values())
    if not passing:
        return ""
    features = Features(max(failing, key=lambda one: len(one.arguments)))
    best, most_passing = "", len(failing) * (1 / (_CLOSE_FIT if closely else _LOOSE_FIT) - 1)
    with np.errstate(all="ignore"):
        for feature in features:
            if (closely and feature.scope is FeatureScope.BROAD) or not all(map(feature.holds, failing)):
                continue
            meeting = list(islice(filter(feature.holds, passing), int(most_passing) + 1))
            if len(meeting) <= most_passing and _is_telling(features, feature, failing, meeting, passing):
                best, most_passing = feature.words, len(meeting) - 1
                if not meeting:
                    return best
        return _bound(features, failing, passing) or best


def _is_telling(
    features: Features,
    feature: Feature,
    failing: Sequence[Sample],
    meeting: Sequence[Sample],
    passing: Sequence[Sample],
) -> bool:
    """`meeting` are the passing inputs that have the feature too."""
    if feature.scope is FeatureScope.EDGE_CASE:
        limit = _CHANCE if meeting else _CHANCE_OF_EDGE_CASE
        return _chance(len(failing), len(meeting), len(passing)) <= limit
    if feature.scope is FeatureScope.BROAD:
        is_close = len(failing) >= _CLOSE_FIT * (len(failing) + len(meeting))
        return is_close and _chance(len(failing), len(meeting), len(passing)) <= _CHANCE
    # Larger inputs have more of every feature and fail more often, so only those of like size are compared.
    small = sorted(map(features.size_of, failing))[len(failing) // 4]
    sized_meeting, sized = (
        sum(features.size_of(one) >= small for one in group) for group in (meeting, passing)
    )
    # Where nearly everything fails, the few that pass do so by luck, and would fit many features.
    is_common = sized - sized_meeting >= 0.1 * len(failing)
    return is_common and _chance(len(failing), sized_meeting, sized) <= _CHANCE


def _bound(features: Features, failing: Sequence[Sample], passing: Sequence[Sample]) -> str:
    """A bound is fitted to the inputs, so it must part them exactly."""
    if _chance(len(failing), 0, len(passing)) > _CHANCE_OF_BOUND or min(len(failing), len(passing)) < 3:
        return ""
    for measure in features.measures():
        bad, good = (np.array([measure.of(one) for one in group]) for group in (failing, passing))
        if bad.min() > max(good.max(), 2):  # two of anything are not many
            return measure.large
        if bad.max() < good.min():
            return measure.small
    return ""


def _chance(failing: int, passing_that_meet: int, passing: int) -> float:
    """That failures scattered at random would all fall on the inputs that meet a condition."""
    return math.comb(failing + passing_that_meet, failing) / math.comb(failing + passing, failing)

"""What shows only across a function's calls: chance, an argument that is ignored, a range that is left."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Sequence

from autograder.judge.feedback.samples import UNKNOWN, RaisedError, Sample, SampledAnswer, SampleState, agree
from autograder.judge.plain_data import Opaque, leaves

_SEVERAL = 3  # values of an argument
_MANY = 15  # right results

# By the words for the numbers that lie outside each.
_RANGES: dict[str, Callable[[float], bool]] = {
    "NaN": lambda number: number != number,
    "negative": lambda number: number < -1e-9,
    "above 1": lambda number: number > 1 + 1e-9,
}


def is_unsteady(answer: SampledAnswer) -> bool:
    """Whether one input gave two results. Only where the reference gives one: some functions are random."""
    first: dict[bytes | int, Sample] = {}
    for sample in answer.samples if answer.has_reference else ():
        earlier = first.setdefault(sample.key, sample)
        is_failed_repeat = earlier is not sample and SampleState.FAILED in (earlier.standing, sample.standing)
        if is_failed_repeat and _is_comparable(sample) and not agree(sample.got, earlier.got):
            return True
    return False


def ignored_argument(answer: SampledAnswer) -> str:
    """One whose value changes the right result, and never the student's."""
    samples = [one for one in answer.samples if one.pickled]
    for label in answer.failed[0].arguments if answer.has_reference else ():
        groups: dict[bytes, list[Sample]] = defaultdict(list)
        for sample in samples:
            if sample.arguments.get(label) is not None:
                rest = [value for other, value in sample.arguments.items() if other != label]
                groups[pickle.dumps(rest)].append(sample)
        varied = [group for group in groups.values() if len({one.key for one in group}) > 1]
        if all(agree(one.got, group[0].got) for group in varied for one in group) and any(
            map(_is_telling, varied)
        ):
            return label
    return ""


def out_of_range(wrong: Sequence[Sample], others: Sequence[Sample]) -> str:
    """A sentence, if some wrong results lie where no right one does."""
    rights = [one.right for one in (*wrong, *others)]
    if len(rights) < _MANY or not all(type(right) in (int, float) for right in rights):
        return ""
    for words, is_outside in _RANGES.items():
        strays = any(type(one.got) in (int, float) and is_outside(one.got) for one in wrong)
        if strays and not any(map(is_outside, rights)):
            return f"Your result is sometimes {words}, and in these tests the right one never is."
    return ""


def _is_telling(group: Sequence[Sample]) -> bool:
    """Of calls that differ in one argument and got one result."""
    if not any(one.standing is SampleState.FAILED for one in group) or not all(map(_is_comparable, group)):
        return False
    unlike = {one.key for one in group if not agree(one.right, group[0].right)}
    return len(unlike) >= _SEVERAL and not isinstance(group[0].got, RaisedError)


def _is_comparable(sample: Sample) -> bool:
    is_data = not any(isinstance(leaf, Opaque) for leaf in leaves(sample.got))
    return is_data and sample.right is not UNKNOWN and sample.is_safe_for_reference

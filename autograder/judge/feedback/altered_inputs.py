"""Ways to misread an input. A result may be just what the reference gives for the misread one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from autograder.judge.feedback.samples import UNKNOWN, RaisedError, Sample, agree
from autograder.judge.plain_data import Opaque

_SEVERAL = 3  # different inputs

Arguments = list[Any]
Alteration = Callable[[Arguments], Arguments]


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _numeric(formula: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def alter(value: Any) -> Any:
        altered = formula(np.asarray(value))
        return altered if isinstance(value, np.ndarray) else altered.tolist()

    return alter


def _without_repeats(value: Any) -> Any:
    return np.unique(value, axis=0) if isinstance(value, np.ndarray) else type(value)(dict.fromkeys(value))


# With `{}` for the arguments that are altered.
_OF_SEQUENCES: dict[str, Callable[[Any], Any]] = {
    "the last item of {} were left out": lambda value: value[:-1],
    "the first item of {} were left out": lambda value: value[1:],
    "only the first item of {} counted": lambda value: value[:1],
    "only the last item of {} counted": lambda value: value[-1:],
    "{} ran backwards": lambda value: value[::-1],
    "{} had been sorted first": lambda value: (
        np.sort(value, axis=0) if isinstance(value, np.ndarray) else sorted(value)
    ),
    "the repeats in {} had been dropped": _without_repeats,
    "the decimals in {} had been cut off": _numeric(lambda array: np.trunc(array).astype(array.dtype)),
    "the minus signs in {} had been dropped": _numeric(np.abs),
    "every number in {} but 0 were 1": _numeric(lambda array: (array != 0).astype(array.dtype)),
    "the numbers in {} had been clipped to lie from 0 to 1": _numeric(lambda array: np.clip(array, 0, 1)),
    "the first item of {} were 0": _numeric(lambda array: np.append(0 * array[:1], array[1:], axis=0)),
    "the last item of {} were 0": _numeric(lambda array: np.append(array[:-1], 0 * array[-1:], axis=0)),
    "the signs in {} were reversed": _numeric(np.negative),
}
_OF_NUMBERS: dict[str, Callable[[Any], Any]] = {
    "{} were 1 less": lambda value: value - 1,
    "{} were 1 more": lambda value: value + 1,
    "{} were 0": lambda value: type(value)(0),
}
_OF_FLOATS: dict[str, Callable[[Any], Any]] = {
    "{} were half as large": lambda value: value / 2,
    "{} were twice as large": lambda value: value * 2,
}


def find_misreading(wrong: Sequence[Sample], healthy: Sequence[Sample]) -> str:
    """It must account for the right results as well, or it fits the wrong ones only by chance."""
    first = wrong[0]
    if not first.answer.has_reference or len({one.key for one in wrong}) < _SEVERAL or not first.pickled:
        return ""
    if not all(one.differs for one in wrong):
        return ""
    largest = sorted({one.key: one for one in wrong}.values(), key=lambda one: len(one.pickled))[-_SEVERAL:]
    witnesses = [*wrong, *(one for one in healthy if not one.differs)]
    for words, alteration in _alterations(dict(list(first.arguments.items())[: len(first.call.args or ())])):
        fits = partial(_fits, alteration)
        if all(map(fits, largest)) and all(fits(one) is not False for one in witnesses):
            return words
    return ""


def _fits(alteration: Alteration, sample: Sample) -> bool | None:
    """None where the altered input has no right result, as when nothing is left of it."""
    if sample.right is UNKNOWN or not sample.is_safe_for_reference:
        return None
    try:
        args = alteration(list(sample.call.args or ()))
    except Exception:
        return None
    right = sample.answer.ask_reference(args, sample.call.kwargs)
    return None if isinstance(right, RaisedError | Opaque) else agree(sample.got, right)


def _alterations(example: Mapping[str, Any]) -> Iterator[tuple[str, Alteration]]:
    """Each with its words. `example` holds one call's positional arguments, by the words for them."""
    labels, values = list(example), list(example.values())
    sequences = [place for place, value in enumerate(values) if _is_sequence(value)]
    numbers = [place for place, value in enumerate(values) if type(value) in (int, float)]
    groups = [[place] for place in sequences]
    if len(sequences) <= 4:
        groups += map(list, combinations(sequences, 2))
    floats = [[place] for place in numbers if type(values[place]) is float]
    tables = [(_OF_SEQUENCES, groups), (_OF_NUMBERS, [[place] for place in numbers]), (_OF_FLOATS, floats)]
    for table, choices in tables:
        for text, alter in table.items():
            for places in choices:
                which = " and ".join(labels[place] for place in places)
                yield text.format(which), partial(_altered, alter, places)
    for first, second in [*combinations(sequences, 2), *combinations(numbers, 2)]:
        yield f"{labels[first]} and {labels[second]} were swapped", partial(_swapped, first, second)


def _altered(alter: Callable[[Any], Any], places: Sequence[int], args: Arguments) -> Arguments:
    return [alter(value) if place in places else value for place, value in enumerate(args)]


def _swapped(first: int, second: int, args: Arguments) -> Arguments:
    swapped = list(args)
    swapped[first], swapped[second] = args[second], args[first]
    return swapped

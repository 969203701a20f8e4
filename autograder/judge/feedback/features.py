"""What can be said of a call's input, in words that give none of its values."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cached_property, partial
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.judge.feedback.samples import Sample
from autograder.judge.plain_data import PlainTable, leaves, plain_data
from autograder.testing.plain_values import is_numeric_array

_HUGE = 10_000
_TINY = 1e-3


class FeatureScope(Enum):
    EDGE_CASE = auto()  # so rare, and so often forgotten, that one example is telling
    PARTICULAR = auto()
    BROAD = auto()  # true of all but the simplest inputs


class Feature(NamedTuple):
    words: str
    holds: Callable[[Sample], bool]
    scope: FeatureScope


class Measure(NamedTuple):
    """A size, of which the failing inputs may have more or less than the others."""

    large: str
    small: str
    of: Callable[[Sample], float]


class Input:
    """One argument, in the forms that the features ask for. Where a form does not fit, asking raises."""

    def __init__(self, value: Any) -> None:
        self.value, self.data = value, plain_data(value)
        if isinstance(self.data, PlainTable):
            self.data = [list(row) for row in zip(*self.data.values(), strict=True)]
        self.is_collection = isinstance(self.data, list | dict)
        self.is_number = type(self.data) in (int, float)

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        if is_numeric_array(self.value) and self.is_collection:
            return np.asarray(self.value, dtype=float).ravel()
        return np.array([leaf for leaf in leaves(self.data) if type(leaf) in (int, float)], dtype=float)

    @cached_property
    def texts(self) -> list[str]:
        return [leaf for leaf in leaves(self.data) if type(leaf) is str]

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, leaves(self.data)))

    def __len__(self) -> int:
        return len(self.data)

    @cached_property
    def distinct(self) -> int:
        return len({repr(item) if isinstance(item, list | dict) else item for item in self.data})

    @property
    def columns(self) -> int:
        return int(np.shape(self.value)[1])

    @property
    def has_near_ties(self) -> bool:
        values = np.unique(self.numbers)
        return bool((np.diff(values) <= 1e-4 * np.maximum(1, np.abs(values[1:]))).any())


OfOne = dict[str, Callable[[Input], Any]]
OfTwo = dict[str, Callable[[Input, Input], Any]]

_EDGES: OfOne = {
    "{} is empty": lambda one: len(one) == 0,
    "{} has just one item": lambda one: one.is_collection and len(one) == 1,
    "{} has just one column": lambda one: one.columns == 1,
    "{} is None": lambda one: one.data is None,
    "{} is 0": lambda one: one.is_number and one.data == 0,
    "{} is 1": lambda one: one.is_number and one.data == 1,
    "{} is negative": lambda one: one.is_number and one.data < 0,
    "{} holds nothing but 0": lambda one: one.is_collection and len(one.numbers) and not one.numbers.any(),
    "just one item of {} is not 0": lambda one: one.is_collection and np.count_nonzero(one.numbers) == 1,
    "the items of {} are all the same": lambda one: one.is_collection and one.distinct == 1,
    "{} has missing values": lambda one: (
        one.is_collection and (type(None) in one.types or np.isnan(one.numbers).any())
    ),
}
_EDGES_OF_TWO: OfTwo = {
    "{} and {} differ in length": lambda one, other: len(one) != len(other),
    "{} is shorter than {}": lambda one, other: len(one) < len(other),
    "{} equals {}": lambda one, other: one.data == other.data,
    "{} equals the length of {}": lambda one, other: one.data == len(other),
}
# These are tried on each argument, and on all of them together.
_VALUES: OfOne = {
    "{} has negative numbers": lambda one: one.is_collection and (one.numbers < 0).any(),
    "{} has numbers that are not whole": lambda one: one.is_collection and (one.numbers % 1 > 0).any(),
    "{} holds integers, not floats": lambda one: (
        one.is_collection and len(one.numbers) and float not in one.types
    ),
    "{} has very large numbers": lambda one: one.is_collection and (np.abs(one.numbers) >= _HUGE).any(),
    "{} has very small numbers": lambda one: (
        one.is_collection and ((np.abs(one.numbers) <= _TINY) & (one.numbers != 0)).any()
    ),
    "{} has numbers outside the range from 0 to 1": lambda one: (
        one.is_collection and ((one.numbers < 0) | (one.numbers > 1)).any()
    ),
    "{} has numbers that are nearly equal, but not quite": lambda one: one.has_near_ties,
    "{} has capital letters": lambda one: any(text != text.lower() for text in one.texts),
    "{} has spaces": lambda one: any(" " in text for text in one.texts),
}
_BROAD: OfOne = {
    "{} has more than one item": lambda one: one.is_collection and len(one) > 1,
    "{} is not empty": lambda one: len(one) > 0,
    "{} has at least two different values": lambda one: type(one.data) is list and one.distinct > 1,
}
_OTHERS: OfOne = {
    "{} has more than one column": lambda one: one.columns > 1,
    "{} is given": lambda one: one.data is not None,
    "{} is not 0": lambda one: one.is_number and one.data != 0,
    "{} has more than two different values": lambda one: type(one.data) is list and one.distinct > 2,
    "{} is not a whole number": lambda one: one.is_number and one.data % 1 != 0,
    "{} is True": lambda one: one.data is True,
    "{} is False": lambda one: one.data is False,
    "{} has repeats, or ties": lambda one: type(one.data) is list and one.distinct < len(one),
    "{} is not in ascending order": lambda one: type(one.data) is list and one.data != sorted(one.data),
    "{} has a 0": lambda one: one.is_collection and (one.numbers == 0).any(),
    "{} has only negative numbers": lambda one: len(one.numbers) > 1 and (one.numbers < 0).all(),
    "{} has a column of only negative numbers": lambda one: (
        one.columns and len(one) and (np.asarray(one.value) < 0).all(axis=0).any()
    ),
    "the first and the last item of {} are equal": lambda one: one.data[0] == one.data[-1],
    "{} has an even number of items": lambda one: one.is_collection and len(one) % 2 == 0,
    "{} has an odd number of items": lambda one: one.is_collection and len(one) % 2 == 1,
    "{} is even": lambda one: type(one.data) is int and one.data % 2 == 0,
    "{} is odd": lambda one: type(one.data) is int and one.data % 2 == 1,
    "{} has more or fewer rows than columns": lambda one: one.columns != len(one),
}
_OTHERS_OF_TWO: OfTwo = {
    "dividing {} by {} leaves a remainder": lambda one, other: (
        type(one.data) is type(other.data) is int and one.data % other.data
    ),
    "dividing the length of {} by {} leaves a remainder": lambda one, other: (
        type(other.data) is int and len(one) % other.data
    ),
    "{} is larger than {}": lambda one, other: one.is_number and one.data > other.data,
    "{} is larger than the length of {}": lambda one, other: one.data > len(other),
    "{} is above every number in {}": lambda one, other: (
        one.is_number and other.is_collection and (one.data > other.numbers).all()
    ),
    "{} is below every number in {}": lambda one, other: (
        one.is_number and other.is_collection and (one.data < other.numbers).all()
    ),
    "{} and {} have a number in common": lambda one, other: (
        (one.is_collection or other.is_collection) and np.isin(one.numbers, other.numbers).any()
    ),
}
_OF_RIGHT_RESULT: dict[str, Callable[[Any], bool]] = {
    "the right result is None": lambda right: right is None,
    "the right result is 0": lambda right: type(right) in (int, float) and right == 0,
    "the right result is empty": lambda right: right in ([], {}),
    "the right result is negative": lambda right: type(right) in (int, float) and right < 0,
}
_ALL = "the input"


class Features:
    """The features of one function's calls. Each argument is taken apart once."""

    def __init__(self, example: Sample) -> None:
        self._labels = [label for label, value in example.arguments.items() if not callable(value)]
        self._inputs: dict[tuple[int, str], Input] = {}

    def __iter__(self) -> Iterator[Feature]:
        """The simpler come first, and win a tie."""
        singles = [(label,) for label in self._labels]
        together = [(_ALL,)] if len(singles) > 1 else []
        pairs = [*combinations(self._labels, 2), *permutations(self._labels, 2)]
        pairs = list(dict.fromkeys(pairs))
        yield from self._from(_EDGES, singles, FeatureScope.EDGE_CASE)
        yield from self._from(_EDGES_OF_TWO, pairs, FeatureScope.EDGE_CASE)
        for words, test in _OF_RIGHT_RESULT.items():
            yield Feature(words, partial(_of_right_result, test), FeatureScope.PARTICULAR)
        yield from self._from(_BROAD, singles, FeatureScope.BROAD)
        yield from self._from(_OTHERS, singles, FeatureScope.PARTICULAR)
        yield from self._from(_VALUES, [*singles, *together], FeatureScope.PARTICULAR)
        yield from self._from(_OTHERS_OF_TWO, pairs, FeatureScope.PARTICULAR)

    def measures(self) -> Iterator[Measure]:
        for label in self._labels:
            of = partial(self._apply, labels=(label,), default=np.nan)
            yield Measure(
                f"{label} is large", f"{label} is small", partial(of, lambda one: float(one.data + 0))
            )
            yield Measure(f"{label} is long", f"{label} is short", partial(of, len))
            columns = partial(of, lambda one: one.columns)
            yield Measure(f"{label} has many columns", f"{label} has few columns", columns)
            largest = partial(of, lambda one: np.abs(one.numbers).max())
            yield Measure(f"{label} has large numbers", f"{label} has only small numbers", largest)

    def size_of(self, sample: Sample) -> int:
        return sum(self._apply(len, sample, labels=(label,), default=1) for label in self._labels)

    def _from(self, table: OfOne | OfTwo, choices: list[Any], scope: FeatureScope) -> Iterator[Feature]:
        for words, test in table.items():
            for labels in choices:
                yield Feature(words.format(*labels), partial(self._apply, test, labels=labels), scope)

    def _apply(
        self, test: Callable[..., Any], sample: Sample, *, labels: tuple[str, ...], default: Any = False
    ) -> Any:
        try:
            return test(*(self._input(sample, label) for label in labels))
        except (TypeError, ValueError, LookupError, ArithmeticError):  # it is about another kind of value
            return default

    def _input(self, sample: Sample, label: str) -> Input:
        key = id(sample), label
        if key not in self._inputs:
            arguments = sample.arguments
            self._inputs[key] = Input(list(arguments.values()) if label == _ALL else arguments[label])
        return self._inputs[key]


def _of_right_result(test: Callable[[Any], bool], sample: Sample) -> bool:
    return test(sample.right)

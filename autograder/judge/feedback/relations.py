"""Finds one relation to the right result that holds of every wrong result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from autograder.judge.feedback import arithmetic, structure
from autograder.judge.feedback.arithmetic import Formula, Paired, close, paired
from autograder.judge.feedback.samples import UNKNOWN, RaisedError, Sample, SampleState, agree
from autograder.judge.plain_data import Opaque, leaves, rough_text

_SEVERAL = 3  # different examples
_MANY = 8
_CONSTANTS: dict[str, Any] = {
    "True": True,
    "False": False,
    "None": None,
    "0": 0,
    "1": 1,
    "-1": -1,
    "empty": [],
}
_PLACES = ["first", "second", "third", "fourth", "fifth", "sixth"]

Holds = Callable[[Sample], bool]


class FoundRelation(NamedTuple):
    words: str  # such as "is half of the right one"
    is_always: bool = False  # it holds of the results that passed, too


class RelationSearch:
    """`failed` are the wrong results of one function, and `others` the rest of its results."""

    def __init__(self, failed: Sequence[Sample], others: Sequence[Sample]) -> None:
        self._failed = failed
        self._others = [one for one in others if not isinstance(one.got, RaisedError)]
        self.examples = len({one.key for one in failed})

    def outline(self) -> FoundRelation | None:
        """Only what says nothing of the values."""
        return next(self._kinds(), None) or next(self._fitting(structure.OUTLINE), None)

    def best(self) -> FoundRelation | None:
        return self.exact() or self.loose()

    def exact(self) -> FoundRelation | None:
        """One that says all there is to say of the difference."""
        return self._first(self._kinds, self._formulas, self._rearrangements, self._rounding)

    def loose(self) -> FoundRelation | None:
        return next(self._constants(), None) or self._first(self._items, self._parts, self._trends)

    def _first(self, *searches: Callable[[], Iterator[FoundRelation]]) -> FoundRelation | None:
        if not all(one.differs and not isinstance(one.got, Opaque) for one in self._failed):
            return None
        with np.errstate(all="ignore"):
            return next((found for search in searches for found in search()), None)

    @cached_property
    def _wrong(self) -> list[Sample]:
        return [*self._failed, *(one for one in self._others if one.is_suspect)]

    @cached_property
    def _is_one_right(self) -> bool:
        """Whether the tests take only one result, so that another's size or direction can be called wrong."""
        if all(one.is_certain for one in self._failed):
            return True
        passed = [one for one in self._others if one.standing is SampleState.PASSED and not one.is_suspect]
        agreeing = sum(one.answer.has_reference and one.right is not UNKNOWN for one in passed)
        # Whole numbers may be a choice, such as an index, that only the failing inputs leave open.
        is_measured = any(type(leaf) is float for leaf in leaves(self._failed[-1].right))
        has_signs = (is_measured and agreeing >= _MANY) or any(one.is_certain for one in self._failed)
        return has_signs and not any(one.differs for one in passed)

    @cached_property
    def _pairs(self) -> list[Paired]:
        pairs = [paired(one.got, one.right) for one in self._wrong]
        return [one for one in pairs if one] if all(pairs) else []

    @cached_property
    def _is_enough(self) -> bool:
        """Whether a rearrangement could hardly hold by chance."""
        if self.examples >= _MANY or len({rough_text(one.right) for one in self._failed}) >= _SEVERAL:
            return True
        return any(len(leaves(one.right)) >= _SEVERAL for one in self._failed)

    @cached_property
    def _is_enough_for_formula(self) -> bool:
        """Many formulas turn 0 into 1, however often it happens."""
        if not self._pairs:
            return False
        got, right = arithmetic.wrong_numbers(self._pairs)
        if right.all() and close(got, 100 * right).all():  # no coincidence, even once
            return True
        values_needed = 2 if len(right) >= _MANY else _SEVERAL
        return len(np.unique(right)) >= values_needed or arithmetic.has_many_digits(np.append(got, right))

    def _found(self, words: str, holds: Holds) -> Iterator[FoundRelation]:
        if all(map(holds, self._wrong)):
            yield FoundRelation(words, all(one.right is not UNKNOWN and holds(one) for one in self._others))

    def _fitting(self, relations: dict[str, structure.Relation]) -> Iterator[FoundRelation]:
        for words, relation in relations.items():
            holds: Holds = partial(_relates, relation)
            # If the tests pass a result of which it holds, then it is not what they object to.
            for found in self._found(words, holds):
                passed = (one for one in self._others if one.standing is SampleState.PASSED and one.differs)
                if any(one.is_certain for one in self._failed) or not any(map(holds, passed)):
                    # Reversing one item changes nothing, and a right result must not be called reversed.
                    yield found._replace(
                        is_always=found.is_always and all(one.differs for one in self._others)
                    )

    def _kinds(self) -> Iterator[FoundRelation]:
        if words := structure.wrong_kind(self._failed[0].got, self._failed[0].right):
            yield from self._fitting({words: lambda got, right: structure.wrong_kind(got, right) == words})

    def _formulas(self) -> Iterator[FoundRelation]:
        if not self._pairs and self._is_enough:
            yield from self._fitting(arithmetic.INTEGER_FORMULAS)
        if not self._is_enough_for_formula:
            return
        found = [
            one
            for words, formula in arithmetic.FORMULAS.items()
            for one in self._found(words, partial(_follows, formula))
        ]
        for label, size in _sizes(self._failed[0]):
            for words, factor in arithmetic.FACTORS.items():
                found += self._found(f"{words}, where n is {label}", partial(_is_scaled, factor, size))
        found = [one for one in found if one.is_always] or found
        # With n = 2 in the few examples there are, "twice" cannot be told from "times n".
        rivals = [one for one in found[1:] if one.words.partition(", where")[0] in arithmetic.COMMON_FACTORS]
        is_clear = not rivals or ", where" in found[0].words or self.examples >= _MANY
        if found and is_clear:
            is_single = all(len(one.got) == 1 for one in self._pairs)
            yield found[0]._replace(words=found[0].words + ", number by number" * (not is_single))

    def _rearrangements(self) -> Iterator[FoundRelation]:
        # Some go by rough text, in which a small numerical error does not show.
        if self._is_enough and all(rough_text(one.got) != rough_text(one.right) for one in self._failed):
            yield from self._fitting(structure.EXACT)

    def _rounding(self) -> Iterator[FoundRelation]:
        if self._is_enough_for_formula and (words := arithmetic.rounding(self._pairs)):
            yield FoundRelation(words)

    def _constants(self) -> Iterator[FoundRelation]:
        if self.examples < _SEVERAL:
            return
        for words, constant in _CONSTANTS.items():
            if all(agree(one.got, constant) for one in self._wrong):
                wanted = {rough_text(one.right) for one in self._failed}
                is_flipped = isinstance(constant, bool) and wanted == {str(not constant)}
                is_always = all(agree(one.got, constant) for one in self._others)
                ending = f", and should be {not constant}" if is_flipped and not is_always else ""
                yield FoundRelation(f"is {words}{ending}", is_always)

    def _items(self) -> Iterator[FoundRelation]:
        if any(one.compared_part for one in self._failed):  # the other parts may be the student's to lay out
            return
        if self.examples >= _SEVERAL:
            yield from self._fitting(structure.LOOSE)
        yield from self._fitting(structure.OUTLINE)

    def _parts(self) -> Iterator[FoundRelation]:
        """Of a result with a few parts, such as a pair, only one may be wrong."""
        rights = [one.right for one in self._wrong]
        if self.examples < _SEVERAL or not self._is_one_right:
            return
        if not all(
            type(one.got) is type(one.right) is list and len(one.got) == len(one.right) for one in self._wrong
        ):
            return
        places = [
            [place for place, pair in enumerate(zip(one.got, one.right, strict=True)) if not agree(*pair)]
            for one in self._wrong
        ]
        wrong = sorted({place for found in places for place in found})
        lengths = set(map(len, rights))
        if len(lengths) == 1 and 0 < len(wrong) < min(lengths) <= len(_PLACES):
            which = " and ".join(_PLACES[place] for place in wrong)
            yield FoundRelation(f"is right but for its {which} part{'s' * (len(wrong) > 1)}")
        elif max(lengths) > 2 and wrong == [0]:
            yield FoundRelation("is right but for its first item")
        elif max(lengths) > 2 and all(found == [len(r) - 1] for found, r in zip(places, rights, strict=True)):
            yield FoundRelation("is right but for its last item")

    def _trends(self) -> Iterator[FoundRelation]:
        if self.examples < _MANY or not self._is_one_right:
            return
        if self._pairs:
            rights = (leaf for one in (*self._failed, *self._others) for leaf in leaves(one.right))
            is_tiny = not any(type(right) in (int, float) and abs(right) > 0.1 for right in rights)
            yield from map(FoundRelation, arithmetic.trends(self._pairs, is_tiny=is_tiny))
        else:
            yield from self._fitting(arithmetic.INTEGER_TRENDS)


def _relates(relation: structure.Relation, sample: Sample) -> bool:
    return relation(sample.got, sample.right)


def _follows(formula: Formula, sample: Sample) -> bool:
    pair = paired(sample.got, sample.right)
    return pair is not None and bool(close(pair.got, formula(pair.right)).all())


def _is_scaled(factor: Formula, size: Callable[[Sample], Any], sample: Sample) -> bool:
    with suppress(KeyError, TypeError, IndexError, ValueError):
        scale = factor(np.array(size(sample), dtype=float))
        return _follows(lambda right: right * scale, sample)
    return False


def _sizes(example: Sample) -> Iterator[tuple[str, Callable[[Sample], Any]]]:
    for label, value in example.arguments.items():
        if type(value) is int:
            yield label, partial(_measure, label, int)
        elif isinstance(value, list | tuple | np.ndarray):
            yield f"the length of {label}", partial(_measure, label, len)
            if isinstance(value, np.ndarray) and value.ndim == 2:
                yield f"the number of columns of {label}", partial(_measure, label, lambda x: np.shape(x)[1])


def _measure(label: str, measure: Callable[[Any], int], sample: Sample) -> int:
    return measure(sample.arguments[label])

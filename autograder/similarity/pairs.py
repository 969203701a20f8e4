"""Ranks pairs of students by how much they share and how few others share it.

Short answers to one problem are alike by nature, so a trait weighs more the fewer students have it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from heapq import nlargest
from itertools import chain, combinations, repeat
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from autograder.similarity.traits import BEHAVIOUR, CODE, COMMENT, NAMES, PROSE, Passage

MOST_PAIRS = 200

_LISTED = 4.0  # the least score of a pair that is listed at all
_RARE = 12  # a trait that more students have does not make two of them worth comparing
_LONG = 600  # the weight of a function that is too long to be the same by chance
_NEARLY = 0.9  # a classmate who shares this much of what the partner shares counts as alike too
_PADDING = 0.5  # what an idle statement adds to the score of work that is otherwise the same
_WEIGHTS = {PROSE: 2.0, COMMENT: 0.5, BEHAVIOUR: 0.3, NAMES: 0.1}


class Author(NamedTuple):
    key: str
    parts: Sequence[Passage]
    group: str = ""
    earlier: bool = False  # from another year, so compared with this class only


class Match(Struct, frozen=True):
    """A part of one student's work, and the part of the other's that is most like it."""

    first: Passage
    second: Passage
    share: float  # of the first that the other student has too, rare traits weighing most
    others: int  # how many classmates come as close


class Pair(Struct, frozen=True):
    first: str
    second: str
    score: float
    matches: tuple[Match, ...]  # the most telling first
    stands_out: bool = False  # from what chance gives in a class like this one


def similar_pairs(
    authors: Sequence[Author], given: Iterable[Passage] = (), obvious: Sequence[Sequence[Passage]] = ()
) -> list[Pair]:
    """The most suspicious first. What is `given` counts for nothing; each `obvious` answer is a classmate."""
    everyone = [*sorted(authors, key=lambda author: author.key), *(Author("", parts) for parts in obvious)]
    comparison = _Comparison(everyone, {trait for part in given for trait in part.traits})
    pairs = [comparison.pair(*two) for two in comparison.candidates(2 * MOST_PAIRS)]
    pairs.sort(key=lambda pair: (-pair.score, pair.first, pair.second))
    # More students give chance more pairs to work with, and more questions give every pair a higher score.
    ordinary = pairs[rank].score if (rank := min(len(authors), MOST_PAIRS)) < len(pairs) else 0
    bar = max(3 * _LISTED, 4.5 * math.log(len(authors) or 1), 2.5 * ordinary)
    return [
        replace(pair, stands_out=pair.score >= bar) for pair in pairs[:MOST_PAIRS] if pair.score >= _LISTED
    ]


def _holders(traits: Sequence[frozenset[int]]) -> dict[int, list[int]]:
    """For each trait that several have, their positions. Most are one student's alone."""
    flat = np.fromiter(chain.from_iterable(traits), np.int64)
    owners = np.repeat(np.arange(len(traits)), np.fromiter(map(len, traits), np.int64))
    flat, owners = np.divmod(np.sort(flat * len(traits) + owners), len(traits) or 1)
    found, starts, counts = np.unique(flat, return_index=True, return_counts=True)
    rows = np.column_stack([found, starts, starts + counts])[counts > 1].tolist()
    return {trait: owners[start:end].tolist() for trait, start, end in rows}


class _Comparison:
    def __init__(self, authors: Sequence[Author], given: Collection[int]) -> None:
        self._authors = authors
        self._traits = [frozenset[int]().union(*(part.traits for part in one.parts)) for one in authors]
        self._holders = _holders(self._traits)
        self._alone = self._rarity(0)  # the weight of any trait that is not in `_weights`
        rarities = [self._rarity(count - 1) for count in range(len(authors) + 1)]
        self._weights = {trait: rarities[len(holders)] for trait, holders in self._holders.items()}
        self._weights |= dict.fromkeys(given, 0.0)
        self._code, self._novel_parts = cache(self._code_of), cache(self._with_novelty)
        self._weigh_whole, self._as_close = cache(self._weigh), cache(self._count_as_close)
        self._closeness: dict[frozenset[int], np.ndarray] = {}

    def candidates(self, most: int) -> list[tuple[int, int]]:
        """The pairs that share the most rare traits, for the size of their work."""
        circles: Counter[tuple[int, ...]] = Counter(
            tuple(holders)
            for trait, holders in self._holders.items()
            if len(holders) <= _RARE and self._weights[trait]
        )
        shared: dict[tuple[int, int], float] = defaultdict(float)
        for circle, count in circles.items():
            weight = count * self._rarity(len(circle) - 1) ** 2
            for two in combinations(circle, 2):
                shared[two] += weight
        size = cache(lambda number: math.sqrt(self._weigh(self._traits[number])))
        comparable = (two for two in shared if self._may_compare(*two))
        return nlargest(most, comparable, key=lambda two: (shared[two] / (size(two[0]) + size(two[1])), two))

    def pair(self, first: int, second: int) -> Pair:
        ours, theirs = self._code(first), self._code(second)
        overlap = 2 * self._weigh(ours & theirs) / (self._weigh_whole(ours) + self._weigh_whole(theirs) or 1)
        score, matches = 0.0, []
        for one, other in ((first, second), (second, first)):
            for part, novelty in self._novel_parts(one):
                if not (weight := self._weigh(part.traits & self._traits[other])):
                    continue
                share = weight / self._weigh_whole(part.traits)
                others = self._as_close(part.traits, weight) - 2
                # One long function that was taken whole tells, even where the rest is the student's own.
                taken_whole = share**4 * min(weight / _LONG, 1) / 2
                trust = max(overlap**5, taken_whole) if part.kind == CODE else _WEIGHTS[part.kind] * share**2
                evidence = self._rarity(others + 1) * weight**0.25 * trust * novelty
                score += evidence / 2
                if one == first and share >= 0.5 and evidence:
                    matches.append((evidence, part, share, others))
        # Two honest students may write one program, but then neither has a reason to pad it.
        idle = [sum(part.idle for part in self._authors[number].parts) for number in (first, second)]
        score *= 1 + _PADDING * min(abs(idle[0] - idle[1]), 2) * overlap**5
        matches.sort(key=lambda each: -each[0])
        keys = self._authors[first].key, self._authors[second].key
        shown = matches[:12] if round(score, 1) >= _LISTED else []
        found = (
            Match(part, self._most_like(part, second), share, others) for _, part, share, others in shown
        )
        return Pair(*keys, round(score, 1), tuple(found))

    def _code_of(self, number: int) -> frozenset[int]:
        parts = self._authors[number].parts
        return frozenset[int]().union(*(part.traits for part in parts if part.kind == CODE))

    def _with_novelty(self, number: int) -> list[tuple[Passage, float]]:
        """A student who solves two alike tasks in one way has made one choice, so it is counted once."""
        seen: set[int] = set()
        found = []
        for part in sorted(self._authors[number].parts, key=lambda part: -len(part.traits)):
            found.append((part, (len(part.traits - seen) / len(part.traits)) ** 2))
            seen |= part.traits
        return found

    def _may_compare(self, first: int, second: int) -> bool:
        one, other = self._authors[first], self._authors[second]
        if one.earlier or other.earlier:
            return one.earlier != other.earlier and bool(one.key and other.key)
        return bool(one.key and other.key) and not (one.group and one.group == other.group)

    def _rarity(self, others: int) -> float:
        return math.log(max(len(self._authors) - 1, 1) / max(others, 1))

    def _weigh(self, traits: Iterable[int]) -> float:
        return math.fsum(map(self._weights.get, traits, repeat(self._alone)))

    def _count_as_close(self, traits: frozenset[int], weight: float) -> int:
        """How many students have nearly that weight of these traits."""
        if traits not in self._closeness:
            shared = [trait for trait in traits if trait in self._holders]
            holders = [self._holders[trait] for trait in shared]
            weights = np.repeat([self._weights[trait] for trait in shared], list(map(len, holders)))
            self._closeness[traits] = np.bincount(list(chain.from_iterable(holders)), weights)
        return int((self._closeness[traits] >= _NEARLY * weight).sum())

    def _most_like(self, part: Passage, other: int) -> Passage:
        return max(self._authors[other].parts, key=lambda each: self._weigh(each.traits & part.traits))

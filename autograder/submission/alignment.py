"""Finds a starter's cells again in a student's copy, by their text alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from autograder.submission.answer_cells import StarterCell
from autograder.submission.notebook import Cell

_DEFINED = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_LEAST_SHARE = 0.6  # of a starter cell's phrases, for a cell to be taken for it

Phrase = tuple[str, ...]


def align(starter: Sequence[StarterCell], cells: Sequence[Cell], taken: Collection[int]) -> dict[int, int]:
    """For the index of each starter cell that is still there, its index in `cells`.

    A student's copy of a cell is not taken for it as well. Prose may have been merged into one cell.
    `taken` are the cells known to be answers, which may well hold code copied from the starter.
    """
    holders: dict[Phrase, list[int]] = defaultdict(list)
    wanted = [_phrases(kind, source) for kind, source in starter]
    known = set().union(*wanted)
    sizes = []
    for index, cell in enumerate(cells):
        phrases = _phrases(cell.kind, cell.source)
        sizes.append(len(phrases))
        for phrase in phrases & known:
            holders[phrase].append(index)
    found: dict[int, int] = {}
    previous = -1
    for number, ((kind, source), phrases) in enumerate(zip(starter, wanted, strict=True)):
        shared = Counter(index for phrase in phrases for index in holders[phrase])
        names = {("=", name) for name in _defined(source)} if kind == "code" else set()
        defining = Counter(index for name in names for index in holders[name])
        ranks = [
            (count, index > previous, index not in taken, (count - sizes[index]) * (kind == "code"), -index)
            for index, count in shared.items()
            # A stub keeps little of its text once it is filled in, but defines the same names.
            if count >= _LEAST_SHARE * len(phrases) or (names and defining[index] == len(names))
            if kind != "code" or (index not in taken and cells[index].kind == "code")
        ]
        if ranks:
            found[number] = previous = -max(ranks)[-1]
    return found


def _phrases(kind: str, source: str) -> set[Phrase]:
    """Each line's runs of three words, or the whole of a shorter line; and the names that code defines."""
    phrases: set[Phrase] = {("=", name) for name in _defined(source)} if kind == "code" else set()
    for line in source.splitlines():
        if words := re.findall(r"[^\W_]+", line.lower()):
            phrases.update(tuple(words[start : start + 3]) for start in range(max(len(words) - 2, 1)))
    return phrases


def _defined(source: str) -> set[str]:
    return {function or variable for function, variable in _DEFINED.findall(source)}

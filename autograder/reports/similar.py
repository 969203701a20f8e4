"""Pairs of similar work, as similar.csv and the pages show them."""

from collections.abc import Sequence

from msgspec import Struct

from autograder.gradebook.store import Store
from autograder.reports.spreadsheet import csv_bytes, inert_cell

SIMILAR = "similar.csv"
PAIRS = "similar pairs"  # in the store's state
FAILURE = "similar failure"  # there too: why the last run could not compare the work


class SharedPart(Struct, frozen=True):
    what: str  # such as "the function `mse`"
    others: int  # classmates who come as close
    first: str = ""  # as each of the two has it
    second: str = ""


class ShownPair(Struct, frozen=True):
    first: str
    second: str
    score: float
    stands_out: bool
    shared: tuple[SharedPart, ...]


def stored_pairs(store: Store) -> list[ShownPair]:
    return store.state(PAIRS, list[ShownPair]) or []


def similar_csv(pairs: Sequence[ShownPair]) -> bytes:
    rows = [
        [
            *map(inert_cell, (pair.first, pair.second)),
            f"{pair.score:g}",
            "yes" if pair.stands_out else "no",
            inert_cell(" ".join(dict.fromkeys(part.what.replace("`", "") for part in pair.shared))),
        ]
        for pair in pairs
    ]
    return csv_bytes([["student_a", "student_b", "score", "stands_out", "shared"], *rows])


def failure_note(store: Store) -> str:
    failure = store.state(FAILURE, str)
    return f"not up to date, as comparing failed: {failure}" if failure else ""


def similar_note(pairs: Sequence[ShownPair]) -> str:
    if not (found := sum(pair.stands_out for pair in pairs)):
        return "nothing stands out"
    return "1 pair stands out" if found == 1 else f"{found} pairs stand out"

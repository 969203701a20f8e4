"""Spends slip days and drops scores so that a student's weighted mean is as high as it can be. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

_TIE = 1e-9


class Candidate(NamedTuple):
    """An assignment that counts for the student."""

    weight: float
    shares: Sequence[float]  # of its points, with 0, 1, 2 ... slip days
    may_drop: bool = True


Choice = tuple[int | None, ...]  # for each assignment its slip days, or None if it is dropped


def best_choice(candidates: Sequence[Candidate], days: int, drops: int) -> Choice:
    """Of equally good choices, the one that spends the fewest days. One score is always kept."""
    drops = min(drops, sum(one.may_drop for one in candidates), max(len(candidates) - 1, 0))
    # A mean is no sum, but a choice beats a given mean just if the sum of its weighted excesses is positive.
    choice = _best_against(candidates, days, drops, 0)
    while drops:
        mean = _mean(candidates, choice)
        choice = _best_against(candidates, days, drops, mean)
        if _mean(candidates, choice) <= mean + _TIE:
            break
    return choice


def _best_against(candidates: Sequence[Candidate], days: int, drops: int, mean: float) -> Choice:
    best: dict[tuple[int, int], tuple[float, Choice]] = {(0, 0): (0, ())}  # by days and drops used
    for weight, shares, may_drop in candidates:
        ways: list[tuple[int | None, float]] = [
            (n, weight * (share - mean)) for n, share in enumerate(shares)
        ]
        ways += [(None, 0.0)] * may_drop
        before, best = best, {}
        for (spent, dropped), (excess, choice) in before.items():
            for way, gain in ways:
                used = spent + (way or 0), dropped + (way is None)
                if (
                    used[0] <= days
                    and used[1] <= drops
                    and (used not in best or excess + gain > best[used][0] + _TIE)
                ):
                    best[used] = excess + gain, (*choice, way)
    complete = [found for (_, dropped), found in sorted(best.items()) if dropped == drops]
    most = max(excess for excess, _ in complete)
    return next(choice for excess, choice in complete if excess >= most - _TIE)


def _mean(candidates: Sequence[Candidate], choice: Choice) -> float:
    kept = [
        (one.weight, one.shares[way]) for one, way in zip(candidates, choice, strict=True) if way is not None
    ]
    return sum(weight * share for weight, share in kept) / (sum(weight for weight, _ in kept) or 1)

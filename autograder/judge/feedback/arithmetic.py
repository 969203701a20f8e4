"""How a result's numbers can relate to the right ones."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.judge.plain_data import Unordered
from autograder.testing.values import ABSOLUTE, RELATIVE

Numbers = NDArray[np.float64]
Formula = Callable[[Numbers], Numbers]

_EXACT_INTEGERS = 2**53


class Paired(NamedTuple):
    """The numbers of a result, lined up with the right ones."""

    got: Numbers
    right: Numbers

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return ~close(self.got, self.right)


def paired(got: Any, right: Any) -> Paired | None:
    """None unless the two have one layout, and hold only numbers that a float can stand for."""
    pairs: list[tuple[Any, Any]] = []
    if not _line_up(got, right, pairs) or not pairs:
        return None
    return Paired(*np.array(pairs, dtype=float).T)


def _line_up(got: Any, right: Any, pairs: list[tuple[Any, Any]]) -> bool:
    if type(got) in (int, float) and type(right) in (int, float):
        pairs.append((got, right))
        return all(type(one) is float or abs(one) < _EXACT_INTEGERS for one in (got, right))
    if isinstance(got, dict) and isinstance(right, dict):
        return got.keys() == right.keys() and all(_line_up(got[key], right[key], pairs) for key in right)
    if isinstance(got, list) and isinstance(right, list) and Unordered not in (type(got), type(right)):
        return len(got) == len(right) and all(_line_up(*pair, pairs) for pair in zip(got, right, strict=True))
    return type(got) is str and got == right


def close(got: Numbers, wanted: Numbers) -> NDArray[np.bool_]:
    """A division by zero may give infinity or NaN, so the two count as alike."""
    near = np.abs(got - wanted) <= np.maximum(ABSOLUTE, RELATIVE * np.abs(wanted))
    return np.where(np.isfinite(wanted), near, ~np.isfinite(got))


FORMULAS: dict[str, Formula] = {
    "has the right size and the wrong sign": lambda right: -right,
    "is half of the right one": lambda right: right / 2,
    "is twice the right one": lambda right: right * 2,
    "is 100 times the right one (a percentage?)": lambda right: right * 100,
    "is the right one divided by 100": lambda right: right / 100,
    "is the square of the right one": lambda right: right**2,
    "is the square root of the right one": np.sqrt,
    "is half of the square of the right one": lambda right: right**2 / 2,
    "is 1 minus the right one": lambda right: 1 - right,
    "is 1 divided by the right one": lambda right: 1 / right,
    "is 1 more than the right one": lambda right: right + 1,
    "is 1 less than the right one": lambda right: right - 1,
    "is the right one times about 0.693 (ln in place of log2?)": lambda right: right * math.log(2),
    "is the right one times about 1.443 (log2 in place of ln?)": lambda right: right / math.log(2),
    "is the right one times about 0.301 (log10 in place of log2?)": lambda right: right * math.log10(2),
    "is the right one times about 0.434 (log10 in place of ln?)": lambda right: right / math.log(10),
}

# The factor between the result and the right one, given a size n.
COMMON_FACTORS: dict[str, Formula] = {
    "is the right one times n": lambda n: n,
    "is the right one divided by n": lambda n: 1 / n,
}
FACTORS: dict[str, Formula] = {
    **COMMON_FACTORS,
    "is the right one times n / (n - 1)": lambda n: n / (n - 1),
    "is the right one times (n - 1) / n": lambda n: (n - 1) / n,
    "is the right one times n / (n + 1)": lambda n: n / (n + 1),
    "is the right one times n / 2": lambda n: n / 2,
    "is the right one times the square root of n": np.sqrt,
    "is the right one divided by the square root of n": lambda n: 1 / np.sqrt(n),
    "is the right one times the square root of n / (n - 1)": lambda n: np.sqrt(n / (n - 1)),
    "is the right one times the square root of (n - 1) / n": lambda n: np.sqrt((n - 1) / n),
}

_WHOLE: dict[str, Formula] = {
    "is the right one rounded down to a whole number": np.floor,
    "is the right one with its decimals cut off": np.trunc,
    "is the right one rounded up to a whole number": np.ceil,
    "is the right one rounded to a whole number": np.round,
}


def rounding(pairs: Sequence[Paired]) -> str:
    got, right = _joined(pairs)
    if (right == np.round(right))[got != right].mean() > 0.5:  # there was nothing to round
        return ""
    for text, formula in _WHOLE.items():
        # The student's arithmetic may land on the other side of a boundary.
        if np.any([got == formula(right * (1 + nudge)) for nudge in (-1e-12, 0, 1e-12)], axis=0).all():
            return text
    for places in range(1, 8):
        is_round = np.abs(got - np.round(got, places)) <= 1e-14 * np.abs(got)
        if (is_round & (np.abs(got - right) <= 0.5000001 * 10.0**-places)).all():
            return "is the right one, rounded"
    return ""


def trends(pairs: Sequence[Paired], *, is_tiny: bool) -> Iterator[str]:
    """What is fitted to the numbers, and so needs several. `is_tiny` says that all right results are."""
    got, right = wrong_numbers(pairs)
    if not len(got) or not (np.isfinite(got).all() and np.isfinite(right).all()):
        return
    all_got, all_right = _joined(pairs)
    largest, smallest = np.abs(all_right).argmax(), np.abs(all_right).argmin()
    if len(np.unique(right)) >= 4:
        if all_got[largest] and close(all_got, all_right * all_got[largest] / all_right[largest]).all():
            yield "is the right one times a constant"
        if close(all_got, all_right + all_got[smallest] - all_right[smallest]).all():
            yield "is off by the same amount each time"
    is_single = all(len(one.got) == 1 for one in pairs)
    if not is_single and not right.any():
        yield "is right but for places that should hold 0"
    is_near = not is_tiny and (np.abs(got - right) <= 1e-3 * np.maximum(1, np.abs(right))).all()
    for words, holds in {
        "of the wrong sign": close(got, -right).all(),
        "very close, but not close enough, as after rounding or with an epsilon added": is_near,
        "without decimals": (got == np.round(got)).all() and (right != np.round(right)).mean() > 0.5,
        "below zero": (got < 0).all() and (all_right >= 0).all(),
        "too high": (got > right).all(),
        "too low": (got < right).all(),
    }.items():
        if holds:
            yield f"is {words}" if is_single else f"has numbers that are {words}, and no other wrong ones"


def _of_integers(relation: Callable[[int, int], bool]) -> Callable[[Any, Any], bool]:
    return lambda got, right: type(got) is type(right) is int and relation(got, right)


# For whole numbers too large for a float.
INTEGER_FORMULAS = {
    "is 1 more than the right one": _of_integers(lambda got, right: got == right + 1),
    "is 1 less than the right one": _of_integers(lambda got, right: got == right - 1),
    "is half of the right one": _of_integers(lambda got, right: 2 * got == right),
    "is twice the right one": _of_integers(lambda got, right: got == 2 * right),
}
INTEGER_TRENDS = {
    "is too high": _of_integers(lambda got, right: got > right),
    "is too low": _of_integers(lambda got, right: got < right),
}


def _joined(pairs: Sequence[Paired]) -> Paired:
    return Paired(np.concatenate([one.got for one in pairs]), np.concatenate([one.right for one in pairs]))


def wrong_numbers(pairs: Sequence[Paired]) -> Paired:
    return _joined([Paired(one.got[one.wrong], one.right[one.wrong]) for one in pairs])


def has_many_digits(numbers: Numbers) -> bool:
    """Then one example is enough: 13.5 is not half of another number by chance, but 1 may be."""
    return any(float(f"{number:.2g}") != number for number in numbers[np.isfinite(numbers)][:100].tolist())

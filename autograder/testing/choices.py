"""Answers to multiple-choice questions, whose options are letters."""

import re
from collections.abc import Mapping

from autograder.testing.conversions import as_list
from autograder.testing.values import Mismatch

_SEPARATORS = re.compile(r"\band\b|[\s,;.&+/()\[\]{}'\"]")


def as_choice(value: object, options: str) -> str:
    """The one letter of `options` that the value names: `"b"`, `"B"`, `"(b)"` and `["b"]` all give `"b"`."""
    letters = _letters(value, options)
    if len(letters) != 1:
        raise Mismatch(value, wanted=f"one of the letters {', '.join(options)}, in quotes")
    return letters[0]


def as_choices(value: object, options: str) -> list[str]:
    """The one or more letters of `options` that the value names, in lower case and in order.

    `"a, c"`, `"CA"`, `"a and c"` and `{"c", "a"}` all give `["a", "c"]`.
    """
    letters = _letters(value, options)
    if not letters:
        raise Mismatch(value, wanted=f"one or more of the letters {', '.join(options)}, in quotes")
    return letters


def assert_choices(actual: object, expected: object, hints: Mapping[str, str]) -> None:
    """Fail unless just the expected options are chosen, with the hint of each one wrongly chosen or left out.

    `hints` maps every option's letter to why it is right or wrong. They go in the failure's message, which a
    hidden test shows only with `--reveal`.
    """
    __tracebackhide__ = True
    options = "".join(hints).lower()
    key = _letters(expected, options)
    if not key or len(options) != len(hints):
        raise ValueError(
            f"hints needs one letter for each option, and the key {expected!r} must be among them"
        )
    chosen = as_choices(actual, options)
    reasons = dict(zip(options, hints.values(), strict=True))
    wrong = [f"Not ({letter}): {reasons[letter]}" for letter in chosen if letter not in key]
    missed = [f"You left out ({letter}): {reasons[letter]}" for letter in key if letter not in chosen]
    if wrong or missed:
        raise Mismatch(actual, expected=", ".join(key), message=" ".join(wrong + missed))


def _letters(value: object, options: str) -> list[str]:
    """Empty unless the value names options and nothing else."""
    try:
        parts = [value] if isinstance(value, str) else as_list(value, ordered=False)
    except Mismatch:
        return []
    if not all(isinstance(part, str) for part in parts):
        return []
    letters = set(_SEPARATORS.sub("", " ".join(map(str, parts)).lower()))
    return sorted(letters) if letters <= set(options.lower()) else []

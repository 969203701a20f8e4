"""Phrases that the terminal and the pages share."""

import ast
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from fractions import Fraction

from msgspec.structs import replace

from autograder.results import Failure, Kind, QuestionResult, Verdict, format_points

# These say the same of every test of a question, so once is enough.
_WHOLE_QUESTION = {Kind.MISSING, Kind.STUB, Kind.FORBIDDEN}
_LONG_TEXT = 300  # characters
_ITEMS_KEPT = 6


def points(value: Fraction | None) -> str:
    return "" if value is None else format_points(value)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(value: datetime) -> str:
    return f"{value:%Y-%m-%d %H:%M %Z}".strip()


def lateness(days: int | None) -> str:
    return "marked late" if days is None else f"{count(days, 'day')} late" if days else ""


def follow_through(question: QuestionResult) -> str:
    """Tells a student that an earlier slip was not charged again."""
    names = " and ".join(f"`{name}`" for name in question.stood_in)
    if question.earned == question.possible:
        return (
            f"Right, but it uses your answer to {names}, which lost points. That slip costs you nothing here."
        )
    return f"This uses your answer to {names}, which lost points. We graded it with a right one in its place."


def in_short(failure: Failure) -> Failure:
    call, expected, actual = map(_shortened, (failure.call, failure.expected, failure.actual))
    if expected == actual:  # they differ only in what would be left out
        expected, actual = failure.expected, failure.actual
    return replace(failure, call=call, expected=expected, actual=actual)


def _shortened(code: str) -> str:
    """A long call or value with the first few items of each list: `[1, 2, 3, 4, 5, 6, ... 194 more]`."""
    if len(code) <= _LONG_TEXT:
        return code
    return "\n".join(map(_shortened_line, code.splitlines()))


def _shortened_line(line: str) -> str:
    if len(line) <= _LONG_TEXT // 3:
        return line
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # cut off, or not Python
        tree = ast.parse(line)
        lists = (node for node in ast.walk(tree) if isinstance(node, ast.List | ast.Tuple | ast.Set))
        if long := [node for node in lists if len(node.elts) > _ITEMS_KEPT + 2]:
            for node in long:
                node.elts[_ITEMS_KEPT:] = [ast.Name(f"... {len(node.elts) - _ITEMS_KEPT} more")]
            line = ast.unparse(tree)
    return line if len(line) <= 2 * _LONG_TEXT else f"{line[:_LONG_TEXT]} ..."


def common_failure(verdicts: Iterable[Verdict]) -> Failure | None:
    """The one reason that a whole question earned nothing, if there is one."""
    failures = [verdict.failure for verdict in verdicts]
    first = failures[0] if failures else None
    if first and first.kind in _WHOLE_QUESTION and all(f and f.summary == first.summary for f in failures):
        return first
    return None

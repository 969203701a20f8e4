"""Phrases that the terminal and the pages share."""

from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction

from autograder.results import Failure, Kind, QuestionResult, Verdict, format_points

# These say the same of every test of a question, so once is enough.
_WHOLE_QUESTION = {Kind.MISSING, Kind.STUB, Kind.FORBIDDEN}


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
        return f"Right, but it uses your {names}, which lost points. That slip costs you nothing here."
    return f"This uses your {names}, which lost points. We graded it with a right one in its place."


def common_failure(verdicts: Iterable[Verdict]) -> Failure | None:
    """The one reason that a whole question earned nothing, if there is one."""
    failures = [verdict.failure for verdict in verdicts]
    first = failures[0] if failures else None
    if first and first.kind in _WHOLE_QUESTION and all(f and f.summary == first.summary for f in failures):
        return first
    return None

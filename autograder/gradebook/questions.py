"""Finds the question that staff mean by what they typed, and checks the points that they give it."""

from fractions import Fraction

from autograder.errors import InputError
from autograder.gradebook.records import TOTAL, Run, question_columns
from autograder.results import format_points

_WHOLE = "total (assignment)"


def is_relative(typed: str) -> bool:
    """`+2` and `-1` are added to the points, and `2` replaces them."""
    return typed.startswith(("+", "-", "\u2212", "\uff0b"))


class QuestionFinder:
    def __init__(self, run: Run) -> None:
        self._worth = run.worth
        self._by_name = {column: question for question, column in question_columns(run.worth).items()}
        # Where a question is itself called `total`, that word alone could mean either.
        self._whole = _WHOLE if "total" in map(str.casefold, run.worth) else "total"
        self._by_name[self._whole] = TOTAL
        self.names = ", ".join(self._by_name)
        self._by_name.setdefault(_WHOLE, TOTAL)

    def match(self, typed: str) -> str | None:
        if typed in self._by_name:
            return self._by_name[typed]
        alike = [question for name, question in self._by_name.items() if name.casefold() == typed.casefold()]
        return alike[0] if len(alike) == 1 else None

    def find(self, typed: str) -> str:
        if (question := self.match(typed)) is None:
            raise InputError(f"the question must be one of {self.names}, not {typed!r}.")
        return question

    def checked(self, question: str, points: Fraction) -> Fraction:
        if points < 0:
            raise InputError("points cannot be negative.")
        if question == TOTAL or points <= self._worth[question]:
            return points
        most = format_points(self._worth[question])
        if format_points(points) != most:
            raise InputError(f"{question} is worth {most}. For extra credit, add to `{self._whole}`.")
        return self._worth[question]  # 0.6667 stands for two thirds

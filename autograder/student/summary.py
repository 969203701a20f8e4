"""What a check shows: one failure to work on, then where every question stands."""

from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction

from msgspec.structs import replace
from rich.console import Console

from autograder.course import Assignment
from autograder.course.released import hidden_points
from autograder.reports.terminal import print_line, print_result
from autograder.reports.wording import count, points
from autograder.results import Failure, Kind, QuestionResult, Result, Verdict

_NOT_STARTED = (Kind.STUB, Kind.MISSING)
_ZIP_EPOCH = 1980  # the date of every file in our zips


def has_passed(result: Result) -> bool:
    return not result.reason and all(verdict.passed for each in result.questions for verdict in each.verdicts)


def is_blank(result: Result) -> bool:
    return bool(result.questions) and all(map(_is_not_started, result.questions))


def describe_file(name: str, saved: datetime) -> str:
    if saved.year <= _ZIP_EPOCH:
        return f"{name}, unchanged since it was unzipped"
    minutes = int((datetime.now() - saved).total_seconds() // 60)
    age = f" ({count(minutes, 'minute')} ago)" if 0 < minutes < 120 else " (just now)" * (minutes == 0)
    return f"{name}, as saved on {saved:%Y-%m-%d at %H:%M:%S}{age}"


def print_summary(
    assignment: Assignment, result: Result, asked: Sequence[str], console: Console | None = None
) -> None:
    failed = [each for each in result.questions if not all(verdict.passed for verdict in each.verdicts)]
    # A question that was attempted matters more than one that was not begun.
    first = sorted(failed, key=_is_not_started)[:1]
    print_result(replace(result, questions=tuple(map(_lead_with_failure, first))), console)
    if result.reason:
        return
    hidden = {name: worth for name, worth in hidden_points(assignment).items() if name in asked or not asked}
    checked = {question.id: question for question in result.questions}
    width = max(map(len, hidden))
    print_line(console=console)
    for name in hidden:
        text, style = _standing(checked.get(name))
        print_line(f"{name:<{width}}  {text}", style, console)
    possible = sum((question.possible for question in result.questions), Fraction(0))
    totals = [f"Public tests: {points(result.earned)} of {points(possible)} points."] if possible else []
    if unchecked := sum(hidden.values(), Fraction(0)):
        totals.append(f"Hidden tests, which run only in grading, hold {points(unchecked)} more.")
        if not possible:
            totals = [f"Hidden tests, which run only in grading, hold all {points(unchecked)} points."]
    print_line("\n" + " ".join(totals), "bold", console)


def _standing(question: QuestionResult | None) -> tuple[str, str]:
    if question is None or not question.verdicts:
        return "no public tests", "dim"
    if _is_not_started(question):
        return "not answered yet", "yellow"
    total = len(question.verdicts)
    if failures := sum(not verdict.passed for verdict in question.verdicts):
        return f"FAIL  {failures} of {count(total, 'public test')} failed", "red"
    return f"pass  {count(total, 'public test')}", "green"


def _is_not_started(question: QuestionResult) -> bool:
    return all(verdict.failure and verdict.failure.kind in _NOT_STARTED for verdict in question.verdicts)


def _lead_with_failure(question: QuestionResult) -> QuestionResult:
    """One failure in full and the others in a line each, as one slip often fails them all."""

    def rank(verdict: Verdict) -> tuple[bool, bool]:
        return verdict.passed, bool(
            verdict.failure and verdict.failure.kind in (Kind.NON_ANSWER, Kind.NOT_RUN)
        )

    first, *others = sorted(question.verdicts, key=rank)
    if _is_not_started(question):
        return question
    brief = [
        Verdict(replace(each.test, hint=""), each.failure and Failure(each.failure.kind, ""))
        for each in others
    ]
    return replace(question, verdicts=(first, *brief))

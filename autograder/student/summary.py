"""What a check shows: one failure to work on, then where every question stands."""

from collections.abc import Iterator
from datetime import datetime
from fractions import Fraction

from msgspec.structs import replace
from rich.console import Console

from autograder.course import Assignment
from autograder.course.released import hidden_points
from autograder.reports.terminal import print_line, print_result
from autograder.reports.wording import count, points
from autograder.results import Failure, Kind, ManualAnswer, QuestionResult, Result, Verdict
from autograder.student.questions import Selection
from autograder.submission.answer_cells import answer_label

_NOT_STARTED = (Kind.STUB, Kind.MISSING)
_NOT_ITS_OWN_FAULT = (Kind.NON_ANSWER, Kind.NOT_RUN)
_ZIP_EPOCH = 1980  # the date of every file in our zips


def has_passed(result: Result) -> bool:
    return not result.reason and all(verdict.passed for each in result.questions for verdict in each.verdicts)


def is_blank(result: Result) -> bool:
    is_written = any(not answer.is_blank for answer in result.manual)
    return bool(result.questions) and not is_written and all(map(_is_not_started, result.questions))


def describe_file(name: str, saved: datetime) -> str:
    if saved.year <= _ZIP_EPOCH:
        return f"{name}, unchanged since it was unzipped"
    minutes = int((datetime.now() - saved).total_seconds() // 60)
    age = f" ({count(minutes, 'minute')} ago)" if 0 < minutes < 120 else " (just now)" * (minutes == 0)
    return f"{name}, as saved on {saved:%Y-%m-%d at %H:%M:%S}{age}"


def print_summary(
    assignment: Assignment,
    result: Result,
    selection: Selection,
    console: Console | None = None,
    *,
    whole: bool = False,
) -> None:
    """With `whole`, long calls and values are not shortened."""
    failed = [each for each in result.questions if not all(verdict.passed for verdict in each.verdicts)]
    # A question that was attempted matters more than one that was not begun.
    first = sorted(failed, key=_is_not_started)[:1]
    print_result(replace(result, questions=tuple(map(_lead_with_failure, first))), console, whole=whole)
    if result.reason:
        return
    checked = {question.id: question for question in result.questions}
    answers = {answer.question: answer for answer in result.manual}
    standings = {name: _standing(checked.get(name)) for name in selection.tested}
    standings |= {name: _manual_standing(answers.get(name)) for name in selection.manual}
    width = max(map(len, standings), default=0)
    print_line(console=console)
    for name, (text, style) in standings.items():
        print_line(f"{name:<{width}}  {text}", style, console)
    print_line("\n" + " ".join(_totals(assignment, result, selection)), "bold", console)


def _totals(assignment: Assignment, result: Result, selection: Selection) -> Iterator[str]:
    public = sum((question.possible for question in result.questions), Fraction(0))
    hidden = sum(map(hidden_points(assignment).__getitem__, selection.tested), Fraction(0))
    manual = sum((Fraction(str(assignment.config.manual[name])) for name in selection.manual), Fraction(0))
    if public:
        yield f"Public tests: {points(result.earned)} of {points(public)} points."
    if hidden:
        share = f"{points(hidden)} more" if public else f"{'all ' * (not manual)}{points(hidden)} points"
        yield f"Hidden tests, which run only in grading, hold {share}."
    if manual:
        yield f"Marked by hand: {points(manual)} point{'s' * (manual != 1)}."


def _manual_standing(answer: ManualAnswer | None) -> tuple[str, str]:
    if answer is None:
        return "marked by hand", "dim"
    if not answer.is_blank:
        return "answered, and marked by hand", "green"
    if answer.cells:
        return "still empty" + f" (cell {answer.cells[0]})" * bool(answer.cells[0]), "yellow"
    return f'no answer found: write it under a line that says "{answer_label(answer.question)}"', "yellow"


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
        return verdict.passed, bool(verdict.failure and verdict.failure.kind in _NOT_ITS_OWN_FAULT)

    first, *others = sorted(question.verdicts, key=rank)
    if _is_not_started(question):
        return question
    return replace(question, verdicts=(first, *map(_in_brief, others)))


def _in_brief(verdict: Verdict) -> Verdict:
    """A failure keeps its reason if the test's title alone would blame what the code does right."""
    if verdict.failure is None:
        return verdict
    reason = verdict.failure.summary if verdict.failure.kind in _NOT_ITS_OWN_FAULT else ""
    return Verdict(replace(verdict.test, hint=""), Failure(verdict.failure.kind, reason), verdict.share)

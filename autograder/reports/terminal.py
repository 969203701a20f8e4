"""One submission's result, in the terminal."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from textwrap import indent

from msgspec.structs import replace
from rich.console import Console
from rich.text import Text

from autograder.gradebook.records import Grade, Run
from autograder.reports.wording import common_failure, lateness, moment, points
from autograder.results import Failure, Place, QuestionResult, Result, for_student
from autograder.text import printable

Line = tuple[str, str]  # text, and its style


def print_result(result: Result, console: Console | None = None) -> None:
    """Show all of `result` but its total and flags. For a student, pass it through `for_student` first."""
    console = console or Console()
    for text, style in _lines(result):
        print_line(text, style, console)


def print_grade(run: Run, grade: Grade, result: Result) -> None:
    """For staff: how a grade came about, with nothing held back."""
    console = Console()
    for text, style in _explanation(run, grade, result):
        print_line(text, style, console)


def feedback_text(run: Run, grade: Grade, result: Result) -> str:
    """What a student's page says, as plain text."""
    lines = _explanation(run, replace(grade, flags=()), for_student(result, reveal=run.reveal))
    return printable("".join(f"{text}\n" for text, _ in lines))


def print_line(text: str = "", style: str = "", console: Console | None = None) -> None:
    """Print anyone's text as text. Lines are not wrapped, so that a call can be copied whole."""
    console = console or Console()
    safe = printable(text).encode(console.encoding, "backslashreplace").decode(console.encoding)
    console.print(Text(safe, style), soft_wrap=True)


def _explanation(run: Run, grade: Grade, result: Result) -> list[Line]:
    return [*_heading(run, grade, result), *_lines(result, grade.points), *_sums(run, grade)]


def _heading(run: Run, grade: Grade, result: Result) -> Iterator[Line]:
    student = grade.student
    yield f"{run.title}: {student.key}" + f" ({student.name})" * bool(student.name), "bold"
    yield f"Status: {grade.status}" + f", in the group {student.group}" * bool(student.group), ""
    if grade.due:
        yield f"Due: {moment(grade.due)}", ""
    for index, attempt in enumerate(grade.attempts):
        upload = attempt.upload
        facts = [
            upload.source,
            moment(upload.submitted) if upload.submitted else "",
            lateness(attempt.days_late),
            attempt.refused,
            "" if attempt.points is None else f"{points(attempt.points)} from the tests",
            "counts" * (index == grade.counted),
        ]
        yield f"Attempt {index + 1}: {', '.join(filter(None, facts))}", ""
    if result.file:
        yield f"File graded: {result.file}", ""
    for path, reason in grade.attempt.set_aside if grade.attempt else ():
        yield f"Set aside: {path}: {reason}", "dim"
    for flag in grade.flags:
        yield f"Needs a look: {flag}", "yellow"


def _sums(run: Run, grade: Grade) -> Iterator[Line]:
    yield "", ""
    if grade.raw is not None:
        yield f"From the tests: {points(grade.raw)}", ""
    for mark in grade.marks:
        what = "Comment on" if mark.points is None else f"Set by hand to {points(mark.points)}:"
        yield f"{what} {mark.question or 'total'}" + f" ({mark.comment})" * bool(mark.comment), ""
    if grade.late_penalty:
        yield f"Late penalty: {points(grade.late_penalty)} ({lateness(grade.days_late)})", ""
    if grade.total is None:
        yield f"No grade: {grade.why_blank}", "bold"
    else:
        yield f"Total: {points(grade.total)} / {points(run.possible)}", "bold"


def _lines(result: Result, final: Mapping[str, Fraction | None] = {}) -> Iterator[Line]:
    if result.reason:
        yield result.reason, "red"
    for note in result.notes:
        yield f"Note: {note}", "yellow"
    for problem in result.load_problems:
        yield f"While loading: {problem.message}", "yellow"
        if problem.place:
            yield _place(problem.place, "  "), ""
    for question in result.questions:
        yield from _question(question, final.get(question.id))


def _question(question: QuestionResult, final: Fraction | None) -> Iterator[Line]:
    passed = all(verdict.passed for verdict in question.verdicts)
    yield "", ""
    score = f"{points(question.earned)} / {points(question.possible)}"
    if final not in (None, question.earned):
        score += f", set by hand to {points(final)}"
    yield f"{question.id}  {score}", "bold green" if passed else "bold red"
    for mistake in question.mistakes:
        yield f"  Likely mistake: {mistake.title}", "bold yellow"
        if mistake.hint:
            yield f"    {mistake.hint}", "yellow"
    if failure := common_failure(question.verdicts):
        yield from _failure(failure, "  ")
        return
    for verdict in question.verdicts:
        test = verdict.test
        title = test.title + " (hidden)" * test.hidden
        if verdict.failure is None:
            yield f"  pass  {title}", "dim"
            continue
        yield f"  FAIL  {title}  [0 / {points(test.points)}]", "red"
        yield from _failure(verdict.failure, " " * 8)
        if verdict.hint:
            yield f"        Hint: {verdict.hint}", "yellow"


def _failure(failure: Failure, margin: str) -> Iterator[Line]:
    for text in filter(None, [failure.summary, failure.message]):
        yield indent(text, margin), ""
    if "\n" in failure.call:  # an indented statement could not be pasted
        yield f"{margin}Call:\n{failure.call}", "cyan"
    elif failure.call:
        yield f"{margin}Call:     {failure.call}", "cyan"
    for label, text in [
        ("Expected", failure.expected),
        ("Got", failure.actual),
        ("Printed", failure.printed),
    ]:
        if text:
            yield (
                f"{margin}{label + ':':<10}"
                + text.rstrip("\n").replace("\n", f"\n{margin:<{len(margin) + 10}}"),
                "",
            )
    if failure.place:
        yield _place(failure.place, margin), ""


def _place(place: Place, margin: str) -> str:
    return f"{margin}At {place}" + (f":  {place.source.strip()}" if place.source else "")

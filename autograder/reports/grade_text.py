"""One student's grade and how it came about, as text."""

from collections.abc import Iterator

from msgspec.structs import replace
from rich.console import Console

from autograder.gradebook.records import Grade, Run
from autograder.reports.terminal import Line, print_line, result_lines
from autograder.reports.wording import lateness, moment, points
from autograder.results import Result, for_student
from autograder.text import printable


def print_grade(run: Run, grade: Grade, result: Result) -> None:
    """For staff: how a grade came about, with nothing held back."""
    console = Console()
    for text, style in _explanation(run, grade, result):
        print_line(text, style, console)


def feedback_text(run: Run, grade: Grade, result: Result) -> str:
    """What a student's page says, as plain text."""
    lines = _explanation(run, replace(grade, flags=()), for_student(result, reveal=run.reveal))
    return printable("".join(f"{text}\n" for text, _ in lines))


def _explanation(run: Run, grade: Grade, result: Result) -> list[Line]:
    return [*_heading(run, grade, result), *result_lines(result, grade.points), *_sums(run, grade)]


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

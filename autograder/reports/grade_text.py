"""One student's grade and how it came about, as text."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from msgspec.structs import replace
from rich.console import Console

from autograder.gradebook.ledger import Ledger
from autograder.gradebook.reading import copy_versions, why_out_of_date
from autograder.gradebook.records import Grade, Run
from autograder.gradebook.store import open_store
from autograder.reports.history import history_lines, signed
from autograder.reports.terminal import Line, print_line, result_lines
from autograder.reports.wording import count, lateness, moment, points
from autograder.results import Result, for_student
from autograder.text import printable


def show_student(out: Path, typed: str, files: Path | None = None) -> None:
    """For staff: how a grade came about, with nothing held back. Copies the student's work to `files`."""
    with open_store(out) as store:
        ledger = Ledger(store)
        run, key = ledger.run, ledger.finder.one(typed)
        grade = ledger.grade(key)
        lines = _explanation(run, grade, ledger.result(grade))
        lines += [
            ("\nHistory", "bold"),
            *((line, "") for line in history_lines(ledger.history(key), ledger.undone)),
        ]
        lines += [
            (f"Wrote {folder}", "") for folder in (copy_versions(ledger, grade, files) if files else [])
        ]
        if reason := why_out_of_date(store, out):
            lines.append((f"\n{reason}", "yellow"))
    console = Console()
    for text, style in lines:
        print_line(text, style, console)


def feedback_text(run: Run, grade: Grade, result: Result) -> str:
    """What a student's page says, as plain text."""
    lines = _explanation(
        run, replace(grade, flags=(), doubts=(), replaced=()), for_student(result, reveal=run.reveal)
    )
    return printable("".join(f"{text}\n" for text, _ in lines))


def _explanation(run: Run, grade: Grade, result: Result) -> list[Line]:
    return [
        *_heading(run, grade, result),
        *result_lines(result, grade.points),
        *_written(run, grade, result),
        *_sums(run, grade),
    ]


def _written(run: Run, grade: Grade, result: Result) -> Iterator[Line]:
    for answer in (answer for answer in result.manual if answer.question in run.manual):
        given, worth = grade.points.get(answer.question), points(run.manual[answer.question])
        yield "", ""
        yield f"{answer.question}  {'not marked yet' if given is None else points(given)} / {worth}", "bold"
        for part in filter(None, [answer.text, answer.code]):
            yield indent(part, "  "), ""
        if answer.figures:
            yield f"  With {count(len(answer.figures), 'figure')}.", "dim"
        if answer.is_blank:
            yield "  No answer was found in an answer cell.", "dim"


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
            "corrected by staff" * bool(upload.corrects),
            "" if attempt.points is None else f"{points(attempt.points)} from the tests",
            "counts" * (index == grade.counted),
        ]
        yield f"Attempt {index + 1}: {', '.join(filter(None, facts))}", ""
    for number, upload in enumerate(grade.replaced, 1):
        yield f"Replaced {number}: {upload.source}", "dim"
    if result.file:
        yield f"File graded: {result.file}", ""
    for path, reason in grade.attempt.set_aside if grade.attempt else ():
        yield f"Set aside: {path}: {reason}", "dim"
    for note in grade.notes:
        yield note, ""
    for doubt in grade.doubts:
        yield f"Not exported: {doubt}", "red"
    for flag in grade.flags:
        yield f"Needs a look: {flag}", "yellow"


def _sums(run: Run, grade: Grade) -> Iterator[Line]:
    yield "", ""
    if grade.raw is not None:
        yield f"From the tests: {points(grade.raw)}", ""
    for mark in grade.marks:
        values = [points(mark.points)] * (mark.points is not None) + [signed(mark.change)] * bool(mark.change)
        what = (
            f"Set by hand{' to' * (mark.points is not None)} {' '.join(values)}:" if values else "Comment on"
        )
        remarks = f" ({mark.comment})" * bool(mark.comment) + ", stale" * mark.stale
        yield f"{what} {mark.question or 'total'}{remarks}", ""
        for item in mark.items:
            yield f"  {signed(item.points)} {item.text}", ""
    if grade.late_penalty:
        yield f"Late penalty: {points(grade.late_penalty)} ({lateness(grade.days_late)})", ""
    if grade.total is None:
        yield f"No grade: {grade.why_blank}", "bold"
    else:
        yield f"Total: {points(grade.total)} / {points(run.possible)}", "bold"

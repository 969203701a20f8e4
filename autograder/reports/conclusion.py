"""What `grade` and `decide` print when the output folder is written."""

from collections.abc import Iterator
from pathlib import Path

from autograder.gradebook.records import EXTENSIONS, MARKS
from autograder.reports.folder import FEEDBACK, GRADES, REPORT, RunSummary
from autograder.reports.scores import attention_lines, move_lines, score_lines
from autograder.reports.similar import SIMILAR
from autograder.reports.wording import count
from autograder.results import Status


def conclusion(summary: RunSummary, out: Path) -> Iterator[str]:
    yield from score_lines(summary.book)
    yield from move_lines(summary.moved)
    yield from attention_lines(summary.overview.attention)
    yield ""
    yield from (f"Note: {note}" for note in _notes(summary))
    yield f"Graded {count(summary.graded, 'new or changed submission')}."
    yield f"  Grades    {out / GRADES}"
    yield f"  Report    {out / REPORT}"
    yield f"  Feedback  {out / FEEDBACK}"
    yield f"  Similar   {out / SIMILAR}: {summary.similar}"


def decision_conclusion(summary: RunSummary) -> Iterator[str]:
    yield from move_lines(summary.moved) if summary.moved else ["No score changed."]
    yield from attention_lines(summary.overview.attention)
    if summary.edited_grades:
        yield f"Note: {_edited(summary.edited_grades)}"


def fault_message(summary: RunSummary) -> str:
    """Empty unless a fault of ours left someone without a grade."""
    faults = sum(grade.status is Status.FAULT and grade.total is None for grade in summary.book.grades)
    return f"a grader fault left {count(faults, 'student')} without a grade." if faults else ""


def _notes(summary: RunSummary) -> Iterator[str]:
    run = summary.book.run
    yield from summary.overview.suspect_tests(run.questions)
    yield from run.notices
    if run.set_aside:
        yield f"{count(len(run.set_aside), 'file')} set aside. The report says why."
    if run.reveal:
        yield "Feedback shows the inputs of hidden tests. --no-reveal conceals them again."
    if any(path.name not in (MARKS, EXTENSIONS) for path in summary.sheets):
        yield f"Marks and extensions were read from {', '.join(path.name for path in summary.sheets)}."
    if summary.edited_grades:
        yield _edited(summary.edited_grades)


def _edited(path: Path) -> str:
    return f"the edited {GRADES} is now {path}. Put marks in {MARKS}."
